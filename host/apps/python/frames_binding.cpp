#include "host/apps/python/states.h"
#include "host/apps/python/world_handle.h"
#include "scree/dump.h"
#include "scree/error.h"

namespace scree::python {
namespace {

// Its world's lock guards it too, since the world hands it the events of each step.
struct RecorderHandle {
  std::function<void(const std::function<void()>&)> locked;
  // Within locked(). The first throws if the world can no longer be recorded.
  std::function<void(Recorder&)> check;
  std::function<void(Recorder&)> record;
  std::shared_ptr<Recorder> recorder;

  void use(const std::function<void(Recorder&)>& work) const {
    locked([&] {
      if (!recorder) throw InputError("the recorder is closed");
      work(*recorder);
    });
  }
};

RecorderOptions options_from(const Dict& given) {
  const auto path = [&](const char* key) { return nb::cast<std::filesystem::path>(given[key]); };
  return {.dump = path("dump"),
          .csv = path("csv"),
          .series = path("series"),
          .contacts = nb::cast<bool>(given["contacts"]),
          .frame_rate = nb::cast<double>(given["frame_rate"]),
          .overwrite = nb::cast<bool>(given["overwrite"]),
          .events = path("events")};
}

auto lock_of(auto& handle) {
  return [&handle](const std::function<void()>& work) { handle.use([&](const auto&) { work(); }); };
}

void open_for_world(RecorderHandle* self, WorldHandle& handle, const Dict& given) {
  handle.use([&, options = options_from(given)](const World& world) {
    auto made = std::make_shared<Recorder>(*handle.scene.scene, world.info(), options);
    handle.recorders.emplace_back(made);
    const auto record = [&world](Recorder& recorder) { recorder.record(world); };
    new (self) RecorderHandle{lock_of(handle), [](Recorder&) {}, record, made};
  });
}

void open_for_worlds(RecorderHandle* self, WorldsHandle& handle, std::uint32_t world, const Dict& given) {
  handle.use([&, options = options_from(given)](const Worlds& worlds) {
    auto made = std::make_shared<Recorder>(worlds.scene(world), worlds.info(world), options);
    handle.recorders.push_back({made, world, worlds.resets(world)});
    const auto record = [&worlds, world](Recorder& recorder) { recorder.record(worlds, world); };
    const auto check = [&worlds, world](Recorder& recorder) { recorder.follow(worlds, world); };
    check(*made);
    new (self) RecorderHandle{lock_of(handle), check, record, made};
  });
}

}  // namespace

void bind_frames(nb::module_& module) {
  nb::class_<RecorderHandle>(module, "Recorder")
      .def("__init__", open_for_world, nb::keep_alive<1, 2>())
      .def("__init__", open_for_worlds, nb::keep_alive<1, 2>())
      .def("check", [](const RecorderHandle& self) { self.use(self.check); })
      .def("record", [](const RecorderHandle& self) { self.use(self.record); })
      .def("flush", [](const RecorderHandle& self) { self.use(&Recorder::flush); })
      .def("close", [](RecorderHandle& self) {
        self.locked([&] {
          if (const auto recorder = std::exchange(self.recorder, nullptr)) recorder->flush();
        });
      });

  nb::class_<DumpReader>(module, "DumpReader")
      .def(nb::init<std::filesystem::path>())
      .def("first_frame", &DumpReader::first_frame)
      .def("frame_count", &DumpReader::frame_count)
      .def("frame_file", &DumpReader::frame_file)
      .def("read", [](const DumpReader& self, std::uint64_t frame) {
        return state_dict(without_gil([&] { return self.read(frame); }));
      });
}

}  // namespace scree::python
