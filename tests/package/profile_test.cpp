#include <gmock/gmock.h>

#include "formats/dex/writer.h"
#include "formats/package/compression.h"
#include "formats/profile/baseline_profile.h"
#include "formats/profile/binary_profile.h"
#include "support/byte_io.h"
#include "tests/fixtures/files.h"
#include "tests/fixtures/packages.h"
#include "tests/fixtures/smali.h"

namespace dexmill::profile {
namespace {

using namespace fixtures;
using namespace std::string_view_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

DexProfile sample() {
  return {"classes.dex", 77, {0, kHot | kStartup, kPostStartup, kHot}, {2, 5}};
}

Buffer wrap(std::string_view head, Bytes body) {
  const Buffer stream = package::compress(body, package::Framing::kZlib);
  Buffer bytes;
  ByteWriter(bytes).text(head).u32(body.size()).u32(stream.size()).bytes(stream);
  return bytes;
}

Buffer version_015(uint16_t flags, uint8_t bitmap) {
  std::vector<Buffer> sections(3);
  ByteWriter(sections[0]).u16(1).u32(77).u32(9).u32(4).u16(11).text("classes.dex");
  ByteWriter(sections[1]).u16(0).u16(2).u16(2).u16(3);
  ByteWriter methods(sections[2]);
  methods.u16(0).u32(16).u16(flags).u8(bitmap);
  methods.u16(1).u16(1).u16(0).u8(1).u16(4);  // A hot method with an inline cache.
  methods.u16(2).u16(0);
  Buffer bytes;
  Buffer data;
  ByteWriter(bytes)
      .text(
          "pro\0"
          "015\0"sv)
      .u32(3);
  for (uint32_t index = 0; index < 3; ++index) {
    const bool zipped = index == 2;
    const Buffer stored =
        zipped ? package::compress(sections[index], package::Framing::kZlib) : sections[index];
    ByteWriter(bytes).u32(index == 0 ? 0 : index + 1).u32(60 + data.size()).u32(stored.size());
    ByteWriter(bytes).u32(zipped ? sections[index].size() : 0);
    ByteWriter(data).bytes(stored);
  }
  ByteWriter(bytes).bytes(data);
  return bytes;
}

TEST(BinaryProfile, ReadsVersion010AndSkipsInlineCaches) {
  Buffer body;
  ByteWriter out(body);
  out.u16(11).u16(2).u32(18).u32(77).u32(4).text("classes.dex");
  out.u16(1).u16(2).u16(0).u8(1).u8(0).u8(1).u16(4).u16(3).u8(7);
  out.u16(2).u16(0).u16(2).u16(3).u8(0b0100'0010);
  EXPECT_THAT(must(decode_profile(wrap("pro\0"
                                       "010\0\1"sv,
                                       body))),
              ElementsAre(sample()));
}

TEST(BinaryProfile, ReadsVersion015WithTheRunsThatItsFlagsName) {
  EXPECT_THAT(must(decode_profile(version_015(7, 0b0100'0010))), ElementsAre(sample()));
  EXPECT_THAT(must(decode_profile(version_015(kHot | kPostStartup, 0b0100)))[0].method_flags,
              ElementsAre(0, kHot, kPostStartup, kHot));
}

TEST(BinaryProfile, ReadsMetadataVersion001) {
  Buffer body;
  ByteWriter(body).u16(1).u16(2).text("k").u16(3).u16(1);
  EXPECT_THAT(must(decode_metadata(wrap("prm\0"
                                        "001\0\1"sv,
                                        body))),
              ElementsAre(DexMetadata{"k", 0, {3, 4}}));
}

TEST(BinaryProfile, ReadsWhatItWrites) {
  const std::vector<DexProfile> files{sample(), {"classes2.dex", 1, Buffer(65536, 7), {65534}}};
  EXPECT_EQ(must(decode_profile(encode_profile(files))), files);
  const std::vector<DexMetadata> metadata{{"classes.dex", 9, {0, 7}}, {"classes2.dex", 3, {}}};
  EXPECT_EQ(must(decode_metadata(encode_metadata(metadata))), metadata);
}

TEST(BinaryProfile, RefusesEveryTruncation) {
  for (const Buffer& whole : {encode_profile(std::vector{sample()}), version_015(7, 0)}) {
    for (size_t size = 0; size < whole.size(); ++size) {
      EXPECT_FALSE(decode_profile(Bytes(whole).first(size))) << size;
    }
  }
}

// Types: LA; LB; Object V. Methods: A.gone B.first B.second.
constexpr std::string_view kClasses = R"(
.class public LA;
.super Ljava/lang/Object;
.method public native gone()V
.end method
.class public LB;
.super Ljava/lang/Object;
.method public native first()V
.end method
.method public native second()V
.end method
)";

struct App {
  explicit App(Buffer prof)
      : bytes(make_zip({{"classes.dex", assemble_smali(kClasses)},
                        {"assets/dexopt/baseline.prof", std::move(prof)}})),
        package(must(package::Package::open(bytes, serial_for, warnings))),
        program(must(dex::read_program(package.code(), serial_for, warnings))),
        profile(read_baseline_profile(package, program, warnings)) {}

  Buffer bytes;
  std::vector<std::string> warnings;
  package::Package package;
  dex::Program program;
  BaselineProfile profile;
};

DexProfile rules_named(const std::string& key) {
  return {key, package::crc32(assemble_smali(kClasses)), {kHot, kStartup, kHot}, {0, 1}};
}

TEST(BaselineProfile, FollowsNamesToTheirNewIndicesWhateverTheEntryWasCalled) {
  App app(encode_profile(std::vector{rules_named("outdated.dex")}));
  EXPECT_THAT(app.warnings, IsEmpty());
  std::erase_if(app.program.files[0].classes, [&](const dex::Class& owner) {
    return app.program.symbols.descriptor(owner.type) == "LA;";
  });
  const dex::WrittenProgram written = must(dex::write_program(app.program, 26, serial_for));
  const EncodedProfile encoded = encode_baseline_profile(app.profile, app.program, written);
  const uint32_t checksum = package::crc32(written.files[0].bytes);
  EXPECT_THAT(must(decode_profile(encoded.profile)),
              ElementsAre(DexProfile{"classes.dex", checksum, {kStartup, kHot}, {0}}));
  EXPECT_THAT(must(decode_metadata(encoded.metadata)),
              ElementsAre(DexMetadata{"classes.dex", 3, {0}}));

  std::vector<package::Change> changes;
  add_changes(app.package, encoded, changes);
  ASSERT_EQ(changes.size(), 2);
  EXPECT_EQ(changes[1].name, "assets/dexopt/baseline.profm");
  EXPECT_TRUE(changes[0].must_be_stored && changes[1].must_be_stored);
}

TEST(BaselineProfile, DropsAnEntryThatMatchesNoFile) {
  const App app(encode_profile(std::vector{sample(), rules_named("classes2.dex")}));
  EXPECT_EQ(app.profile.rules.methods().size(), 3);
  EXPECT_THAT(app.warnings, ElementsAre(HasSubstr("\"classes.dex\" are dropped")));
}

TEST(BaselineProfile, DropsOneThatItCannotRead) {
  for (const auto& [bytes, cause] : {std::pair("pro\0"
                                               "009\0"sv,
                                               "version is 009"),
                                     std::pair("HSPLA;->gone()V"sv, "not a binary")}) {
    const App app(buffer_of(bytes));
    EXPECT_THAT(app.warnings, ElementsAre(HasSubstr(cause)));
    std::vector<package::Change> changes;
    const EncodedProfile encoded = encode_baseline_profile(app.profile, app.program, {});
    add_changes(app.package, encoded, changes);
    EXPECT_THAT(changes, testing::AllOf(testing::SizeIs(2),
                                        testing::Each(testing::Field(&package::Change::content,
                                                                     testing::IsFalse()))));
  }
}

}  // namespace
}  // namespace dexmill::profile
