#include "host/apps/python/states.h"
#include "host/apps/python/world_handle.h"
#include "scree/dump.h"
#include "scree/error.h"

namespace scree::python {
namespace {

// Its world's lock guards it too, since the world hands it the events of each step.
struct RecorderHandle {
  WorldHandle* world = nullptr;
  std::shared_ptr<Recorder> recorder;

  template <class Work>
  void use(Work work) {
    world->use([&](const World& held) {
      if (!recorder) throw InputError("the recorder is closed");
      work(*recorder, held);
    });
  }
};

void open_recorder(RecorderHandle* self, WorldHandle& world, const Dict& given) {
  const auto path = [&](const char* key) { return nb::cast<std::filesystem::path>(given[key]); };
  const RecorderOptions options{.dump = path("dump"),
                                .csv = path("csv"),
                                .series = path("series"),
                                .contacts = nb::cast<bool>(given["contacts"]),
                                .frame_rate = nb::cast<double>(given["frame_rate"]),
                                .overwrite = nb::cast<bool>(given["overwrite"]),
                                .events = path("events")};
  auto recorder = world.use([&](const World& held) {
    auto made = std::make_shared<Recorder>(*world.scene.scene, held.info(), options);
    world.recorders.emplace_back(made);
    return made;
  });
  new (self) RecorderHandle{&world, std::move(recorder)};
}

}  // namespace

void bind_frames(nb::module_& module) {
  nb::class_<RecorderHandle>(module, "Recorder")
      .def("__init__", open_recorder, nb::keep_alive<1, 2>())
      .def("record",
           [](RecorderHandle& self) {
             self.use([](Recorder& recorder, const World& world) { recorder.record(world); });
           })
      .def("flush", [](RecorderHandle& self) { self.use([](Recorder& recorder, const World&) { recorder.flush(); }); })
      .def("close", [](RecorderHandle& self) {
        self.world->use([&](const World&) {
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
