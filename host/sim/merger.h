#pragma once

#include <unordered_map>

#include "host/sim/source.h"

namespace scree {

// Bytes that are equal where two models' worlds may share launches, each with the bits that it has alone. Nothing for
// one that must have its own.
std::optional<std::string> pack_key(const Model& model);

// From a scene's indices to those of its pack.
struct Tables {
  std::vector<std::uint32_t> shapes;
  std::vector<std::uint32_t> materials;

  [[nodiscard]] ModelBody moved(ModelBody body, std::uint32_t world) const;
};

// Several scenes as one model.
struct Merged {
  struct Tenant {
    std::shared_ptr<const Source> source;
    std::shared_ptr<const Tables> tables;
  };

  Scene scene;  // the settings, and of the shapes only their types
  Model model;
  std::vector<std::uint32_t> own_shape;  // by shape: its index in the scenes that use it
  std::vector<Tenant> tenants;           // by world

  // One world that keeps its ids and indices, and cannot be reset.
  static Merged alone(const Scene& scene, Model model, const WorldInfo& back_end);
};

// Merges models that have one key. Equal shapes and materials are kept once.
class Merger {
 public:
  // How many copies would still keep it within the limits of one world. An empty one has room for at least one.
  [[nodiscard]] std::uint32_t room_for(const Model& model) const;
  void add(const Scene& scene, const Model& model, const std::shared_ptr<const Source>& source, std::uint32_t copies);
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(merged_.tenants.size()); }
  Merged finish() &&;

 private:
  Tables add_tables(const Scene& scene, const Model& model);
  void add_shape(const Scene& scene, const Model& model, std::uint32_t index, Tables& tables);
  void add_world(const Model& model, const std::shared_ptr<const Tables>& tables, ModelWorld world);
  void add_generators(const Model& model, const std::shared_ptr<const Tables>& tables);
  void add_links(const Model& model, std::uint32_t first_body);

  Merged merged_;
  std::uint32_t emitted_ids_ = 0;
  std::unordered_map<std::string, std::uint32_t> known_shapes_;
  std::unordered_map<std::string, std::uint32_t> known_materials_;
  std::unordered_map<std::string, std::size_t> known_pairings_;
};

}  // namespace scree
