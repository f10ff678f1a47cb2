// The expected values are worked out from the PTX manual's account of each instruction.
#include "tests/cuda_offline/ptx/translator.h"

#include <gmock/gmock.h>

#include <cstring>

namespace scree::ptx {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

// Runs one thread of `body`, which has 16 bytes of global memory at %out, and returns the low bits of %d.
std::uint64_t evaluate(const std::string& body, int bits = 32, const std::string& before = "") {
  Memory memory;
  Machine machine = translate(parse(before + R"(
    .visible .entry probe(.param .u64 out) {
      .local .align 8 .b8 depot[16];
      .reg .pred %p<2>;
      .reg .b64 %out, %d, %t<4>;
      ld.param.u64 %out, [out];
      )" + body + R"(;
      st.global.u64 [%out], %d;
    })"),
                              memory);
  const std::uint64_t out = memory.allocate(Space::kGlobal, 16, 256);
  machine.launch(machine.routines().back(), {1, 1, 1}, {1, 1, 1}, std::as_bytes(std::span(&out, 1)));
  std::uint64_t result = 0;
  std::memcpy(&result, memory.bytes(out, 8, Space::kGlobal).data(), static_cast<std::size_t>(bits / 8));
  return result;
}

struct Case {
  std::string body;
  std::uint64_t result;
  int bits = 32;
};

void expect_results(const std::vector<Case>& cases) {
  for (const Case& each : cases) EXPECT_EQ(evaluate(each.body, each.bits), each.result) << each.body;
}

TEST(Translator, IntegersWrapAndKeepTheirSign) {
  expect_results({{"add.s32 %d, 2147483647, 1", 0x80000000},
                  {"sub.s16 %d, 0, 1", 0xFFFF, 16},
                  {"mul.lo.s32 %d, 65536, 65537", 0x10000},
                  {"mul.hi.s32 %d, -2, 3", 0xFFFFFFFF},
                  {"mul.hi.u32 %d, -2, 3", 2},
                  {"mul.hi.u64 %d, -1, -1", 0xFFFFFFFFFFFFFFFE, 64},
                  {"mul.wide.s32 %d, -2, 3", 0xFFFFFFFFFFFFFFFA, 64},
                  {"mad.wide.u32 %d, -1, 2, 3", 0x200000001, 64},
                  {"div.s32 %d, -7, 2", 0xFFFFFFFD},
                  {"rem.s32 %d, -7, 2", 0xFFFFFFFF},
                  {"div.u32 %d, -7, 2", 0x7FFFFFFC},
                  {"min.s32 %d, -1, 1", 0xFFFFFFFF},
                  {"min.u32 %d, -1, 1", 1},
                  {"abs.s32 %d, -2147483648", 0x80000000},
                  {"neg.s64 %d, 1", ~0ULL, 64}});
}

TEST(Translator, ShiftsClampWhereX86Wraps) {
  expect_results({{"shl.b32 %d, 1, 32", 0},
                  {"shr.u32 %d, -1, 33", 0},
                  {"shr.s32 %d, -8, 99", 0xFFFFFFFF},
                  {"shr.s32 %d, -8, 1", 0xFFFFFFFC},
                  {"shf.l.wrap.b32 %d, 0x80000000, 1, 33", 3},
                  {"shf.r.clamp.b32 %d, 5, 7, 40", 7}});
}

// Runs `body` in two blocks of 64 threads, whose number in the block is %me, and returns each thread's %d of block 0.
std::vector<std::uint32_t> evaluate_in_block(const std::string& body, bool is_cooperative = false) {
  Memory memory;
  Machine machine = translate(parse(R"(
    .visible .entry probe(.param .u64 out) {
      .local .align 4 .b8 depot[4];
      .shared .align 4 .b8 word[4];
      .reg .pred %p<2>;
      .reg .b32 %me, %d, %t;
      .reg .b64 %out;
      ld.param.u64 %out, [out];
      mov.u32 %me, %tid.x;
      mad.wide.u32 %out, %me, 4, %out;
      )" + body + R"(;
      st.global.u32 [%out], %d;
    })"),
                              memory);
  std::vector<std::uint32_t> results(64);
  const std::uint64_t out = memory.allocate(Space::kGlobal, 256, 256);
  machine.launch(machine.routines().back(), {2, 1, 1}, {64, 1, 1}, std::as_bytes(std::span(&out, 1)), is_cooperative);
  std::memcpy(results.data(), memory.bytes(out, 256, Space::kGlobal).data(), 256);
  return results;
}

TEST(Translator, ThreadsMeetAtBarriersAndKeepTheirRegistersAndStacks) {
  const std::string write = "setp.eq.u32 %p0, %me, 0; @%p0 st.shared.u32 [word], 100; st.local.u32 [depot], %me;";
  const std::string read =
      "ld.shared.u32 %d, [word]; ld.local.u32 %t, [depot]; add.u32 %d, %d, %t; add.u32 %d, %d, %me";
  EXPECT_EQ(evaluate_in_block(write + "bar.sync 0;" + read)[40], 180);
  EXPECT_EQ(evaluate_in_block(write + read)[40], 79) << "without the barrier, it reads poison";
  EXPECT_EQ(evaluate_in_block(
                "mov.u32 %d, %me; again: bar.sync 0; add.u32 %d, %d, 100; setp.lt.u32 %p0, %d, 300; @%p0 bra again")[5],
            305);
  EXPECT_THAT([] { evaluate_in_block("setp.eq.u32 %p0, %me, 3; @%p0 ret; bar.sync 0"); },
              ThrowsMessage<Fault>(HasSubstr("not every thread")));
}

TEST(Translator, ABlockWaitsForAnotherOnlyInACooperativeLaunch) {
  // Block 1 runs first, so it ends last only by waiting for block 0's result. Each keeps its number in `word`.
  const auto waiting_for = [](const std::string& result) {
    return R"(mov.u32 %t, %ctaid.x; st.shared.u32 [word], %t; setp.eq.u32 %p0, %t, 0; @%p0 bra met;
      again: nanosleep.u32 20; ld.global.u32 %t, [%out]; setp.ne.u32 %p0, %t, )" +
           result + "; @%p0 bra again; met: bar.sync 0; ld.shared.u32 %d, [word]; add.u32 %d, %d, 7";
  };
  EXPECT_EQ(evaluate_in_block(waiting_for("7"), true)[40], 8);
  EXPECT_THAT([&] { evaluate_in_block(waiting_for("7")); }, ThrowsMessage<Fault>(HasSubstr("only a cooperative")));
  EXPECT_THAT([&] { evaluate_in_block(waiting_for("9"), true); }, ThrowsMessage<Fault>(HasSubstr("for ever")));
}

TEST(Translator, LanesOfAWarpShuffleAndVote) {
  EXPECT_EQ(evaluate_in_block("shfl.sync.idx.b32 %d|%p0, %me, 7, 31, -1")[40], 39);
  const std::vector<std::uint32_t> up = evaluate_in_block("shfl.sync.up.b32 %d|%p0, %me, 2, 0, -1");
  EXPECT_THAT(std::span(up).subspan(31, 4), testing::ElementsAre(29, 32, 33, 32));
  EXPECT_EQ(evaluate_in_block("setp.lt.u32 %p0, %me, 35; vote.sync.ballot.b32 %d, %p0, -1")[63], 7);
  EXPECT_THAT([] { evaluate_in_block("setp.lt.u32 %p0, %me, 35; @%p0 shfl.sync.idx.b32 %d, %me, 0, 31, -1"); },
              ThrowsMessage<Fault>(HasSubstr("not every lane")));
}

TEST(Translator, BitFields) {
  expect_results({{"bfe.u32 %d, 0xABCD, 4, 8", 0xBC},
                  {"bfe.s32 %d, 0xABCD, 4, 8", 0xFFFFFFBC},
                  {"bfe.s32 %d, 0x80000000, 28, 8", 0xFFFFFFF8},
                  {"bfi.b32 %d, 0xFF, 0x1001, 4, 4", 0x10F1},
                  {"bfind.u32 %d, 0", 0xFFFFFFFF},
                  {"bfind.s32 %d, -5", 2},
                  {"bfind.shiftamt.u32 %d, 1", 31},
                  {"clz.b64 %d, 0", 64},
                  {"popc.b32 %d, -1", 32},
                  {"brev.b32 %d, 3", 0xC0000000},
                  {"prmt.b32 %d, 0x33221180, 0x77665544, 0x8714", 0xFF771144},
                  {"mov.b64 %d, {1, 2}", 0x200000001, 64},
                  {"mov.b64 {_, %d}, 0x500000007", 5}});
}

TEST(Translator, FloatsKeepZerosDenormalsAndTheDevicesNan) {
  expect_results({{"min.f32 %d, 0f00000000, 0f80000000", 0x80000000},
                  {"max.f32 %d, 0f80000000, 0f00000000", 0},
                  {"min.f32 %d, 0f7FC00000, 0f3F800000", 0x3F800000},
                  {"mul.rn.f32 %d, 0f00800000, 0f3F000000", 0x00400000},
                  {"sqrt.rn.f32 %d, 0fBF800000", 0x7FFFFFFF},
                  {"rcp.rn.f32 %d, 0f40400000", 0x3EAAAAAB},
                  {"copysign.f32 %d, 0f80000000, 0f3F800000", 0xBF800000},
                  // (1 + 2^-12)^2 - (1 + 2^-11) is 2^-24, which a rounded product loses.
                  {"fma.rn.f32 %d, 0f3F800800, 0f3F800800, 0fBF801000", 0x33800000}});
}

TEST(Translator, ConversionsRoundAndSaturate) {
  expect_results({{"cvt.rzi.s32.f32 %d, 0f7F000000", 0x7FFFFFFF},
                  {"cvt.rzi.s32.f32 %d, 0f7FC00000", 0},
                  {"cvt.rzi.s64.f32 %d, 0f7FC00000", 0x8000000000000000, 64},
                  {"cvt.rzi.u32.f32 %d, 0fC0000000", 0},
                  {"cvt.rni.s32.f32 %d, 0f40200000", 2},
                  {"cvt.rmi.f32.f32 %d, 0fBF000000", 0xBF800000},
                  {"cvt.rpi.s32.f32 %d, 0f3F000000", 1},
                  {"cvt.sat.f32.f32 %d, 0f40000000", 0x3F800000},
                  {"cvt.rn.f32.u32 %d, -1", 0x4F800000},
                  {"cvt.s32.s8 %d, 0x180", 0xFFFFFF80},
                  {"cvt.u64.u32 %d, -1", 0xFFFFFFFF, 64}});
}

TEST(Translator, ComparisonsTellOrderedFromUnordered) {
  const std::string then = "; selp.b32 %d, 1, 0, %p0";
  expect_results({{"setp.ne.f32 %p0, 0f7FC00000, 0f00000000" + then, 0},
                  {"setp.neu.f32 %p0, 0f7FC00000, 0f00000000" + then, 1},
                  {"setp.geu.f32 %p0, 0fBF800000, 0f00000000" + then, 0},
                  {"setp.eq.f32 %p0, 0f80000000, 0f00000000" + then, 1},
                  {"setp.lt.s32 %p0, -1, 0" + then, 1},
                  {"setp.lt.u32 %p0, -1, 0" + then, 0},
                  {"setp.eq.b32 %p1, 1, 1; mov.pred %p0, 1; xor.pred %p0, %p0, %p1" + then, 0},
                  {"set.le.u32.s32 %d, 1, 1", 0xFFFFFFFF}});
}

TEST(Translator, MemoryAndAtomics) {
  expect_results({{"st.global.u8 [%out], 0x80; ld.global.s8 %d, [%out]", 0xFFFFFF80},
                  {"st.local.v2.u32 [depot+8], {3, 4}; mov.u64 %t0, depot+16; ld.u32 %d, [%t0+-4]", 4},
                  {"ld.local.u32 %d, [depot]", 0xFFFFFFFF},
                  {"st.u32 [%out], 5; atom.global.add.u32 %d, [%out], 2", 5},
                  {"st.u32 [%out], 5; red.global.max.s32 [%out], -1; ld.u32 %d, [%out]", 5},
                  {"st.u32 [%out], 5; atom.cas.b32 %t0, [%out], 5, 9; ld.u32 %d, [%out]", 9}});
  EXPECT_EQ(evaluate("ld.const.u32 %d, [table+4]", 32, ".const .align 4 .b8 table[8] = {1, 0, 0, 0, 2};"), 2);
}

TEST(Translator, GuardsAndJumps) {
  expect_results({{"mov.u32 %d, 0; again: add.s32 %d, %d, 3; setp.gt.u32 %p0, %d, 7; @!%p0 bra again", 9},
                  {"mov.u32 %d, 0; list: .branchtargets a, b; brx.idx 1, list; a: add.s32 %d, %d, 1;"
                   "b: add.s32 %d, %d, 2",
                   2}});
}

TEST(Translator, RefusesAllThatItDoesNotKnowEvenIfItIsNeverRun) {
  for (const std::string body :
       {"frobnicate.b32 %d, 1", "bar.arrive 0, 32", "shfl.sync.bfly.b32 %d, 1, 0, 31, -1", "sqrt.approx.f32 %d, %d",
        "div.full.f32 %d, %d, %d", "add.ftz.f32 %d, %d, %d", "add.rz.f32 %d, %d, %d", "add.sat.s32 %d, 1, 1",
        "add.f16 %d, %d, %d", "atom.global.add.f32 %d, [%out], %d", "ld.tex.u32 %d, [%out]", "cvt.rz.f32.s32 %d, 1",
        "cvt.sat.u8.s32 %d, 1", "prmt.b32.f4e %d, 1, 2, 3", "setp.lt.s32 %p0|%p1, 1, 2", "add.s32 %d, 1",
        "mov.u32 %d, %laneid", "mov.f32 %d, 1.5", "call.uni vprintf, ()"}) {
    EXPECT_THAT([&] { evaluate("ret; " + body); },
                ThrowsMessage<Unsupported>(HasSubstr("'" + body.substr(0, body.find(' ')) + "' (probe, PTX line 7)")));
  }
  EXPECT_THROW(evaluate("ret", 32, ".alias a, b;"), Unsupported);
}

TEST(Translator, FaultsWhereAGpuWouldOrMight) {
  for (const auto& [body, why] : std::vector<std::pair<std::string, std::string>>{
           {"st.global.u32 [%out+16], 0", "4 bytes at offset 16 are out of bounds of 16 allocated bytes"},
           {"ld.global.u32 %d, [%out+-4]", "at offset -4"},
           {"st.local.u32 [depot+16], 0", "out of bounds of 16 local bytes"},
           {"ld.global.v2.u32 {%t0, %t1}, [%out+4]", "misaligned"},
           {"ld.local.v4.u32 {%t0, %t1, %t2, %t3}, [depot]", "misaligned"},
           {"ld.global.u32 %d, [depot]", "another state space"},
           {"mov.u64 %t0, 0; ld.global.u32 %d, [%t0]", "host pointer"},
           {"div.u32 %d, 1, 0", "divided by zero"},
           {"spin: bra spin", "does not end"},
           {"trap", "trap"}}) {
    EXPECT_THAT([body = body] { evaluate(body); }, ThrowsMessage<Fault>(HasSubstr(why)));
  }
  EXPECT_THAT([] { evaluate("call.uni f, ()", 32, ".func f() { call.uni f, (); }"); },
              ThrowsMessage<Fault>(HasSubstr("recursive")));
}

}  // namespace
}  // namespace scree::ptx
