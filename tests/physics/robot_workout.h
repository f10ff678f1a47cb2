#pragma once

#include <gtest/gtest.h>

#include "scree/error.h"
#include "scree/worlds.h"
#include "tests/cuda_offline/small_scenes.h"

// A program that makes every kind of call on a robot, for the tests that compare two ways of running it.
namespace scree::test {

inline std::vector<float> repeated(const std::vector<double>& row, std::size_t worlds) {
  std::vector<float> rows(worlds * row.size());
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = static_cast<float>(row[i % row.size()]);
  return rows;
}

// The world in the first row is treated as number `first`, so that one alone can do as it would in a pack.
inline void work_out(const Robots& robot, std::size_t round, std::size_t first = 0) {
  const auto varied = [&](RobotField field, float middle, float spread) {
    std::vector<float> values(robot.worlds() * robot.width(field));
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] =
          middle + spread * (static_cast<float>((7 * (first * robot.width(field) + i) + 3 * round) % 11) / 5 - 1);
    return values;
  };
  std::vector<std::uint8_t> some(robot.worlds());
  for (std::size_t world = 0; world < some.size(); ++world) some[world] = (first + world) % 3 != 1 ? 1 : 0;
  using enum RobotField;
  robot.set(kControls, varied(kControls, 0.2F, 1));
  if (round == 0) {
    for (const RobotField field : {kGainScales, kDampingScales, kMassScales, kFrictionScales})
      robot.set(field, varied(field, 1, 0.5F), some);
  }
  if (round == 1) robot.set(kVelocities, varied(kVelocities, 0, 0.3F), some);
  if (round == 2) {
    EXPECT_THROW(robot.set(kMassScales, varied(kMassScales, -1, 0)), InputError);
  }
  if (round == 2) robot.set(kPositions, robot.get(kPositions));
  if (round == 3)
    robot.reset(repeated(robot.description().start.positions, robot.worlds()), varied(kVelocities, 0, 0.2F), some);
}

inline std::vector<std::vector<float>> all_fields(const Robots& robot) {
  std::vector<std::vector<float>> fields;
  for (int field = 0; field <= static_cast<int>(RobotField::kContactForces); ++field)
    fields.push_back(robot.get(static_cast<RobotField>(field)));
  return fields;
}

// By round, and then by field.
inline std::vector<std::vector<std::vector<float>>> robot_workout(const WorldOptions& options, std::uint32_t count = 2,
                                                                  std::size_t first = 0, std::uint64_t steps = 1) {
  WorldList list(options);
  list.add(small_scene("robot"), count);
  Worlds worlds(std::move(list));
  std::vector<std::vector<std::vector<float>>> rounds;
  for (std::size_t round = 0; round < 5; ++round) {
    work_out(worlds.robot(), round, first);
    static_cast<void>(worlds.step(steps));
    rounds.push_back(all_fields(worlds.robot()));
  }
  return rounds;
}

}  // namespace scree::test
