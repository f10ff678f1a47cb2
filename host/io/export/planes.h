#pragma once

#include "host/io/export/survey.h"

namespace scree::exports {

inline constexpr double kWallOpacity = 0.12;

// Gives each actor that is a plane a polygon to be drawn as, sized to the view and cut where fixed planes meet.
void add_plane_patches(Survey& survey);

}  // namespace scree::exports
