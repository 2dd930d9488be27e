#include "formats/package/package.h"

#include <gmock/gmock.h>

#include <cstring>

#include "formats/package/min_sdk.h"
#include "tests/fixtures/files.h"
#include "tests/fixtures/packages.h"
#include "tests/fixtures/smali.h"

namespace dexmill::package {
namespace {

using namespace fixtures;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Buffer dex_file(int api = 26) {
  return assemble_smali(".class public LA;\n.super Ljava/lang/Object;\n", api);
}
Entry code(const std::string& name, bool stored = false) { return {name, dex_file(), stored}; }
Entry data(const std::string& name, bool stored = false) {
  return {name, buffer_of("the content of " + name), stored};
}
Entry manifest(MinSdk min_sdk = {}) {
  return {"AndroidManifest.xml", make_binary_manifest(min_sdk)};
}
Entry module(const std::string& name, MinSdk min_sdk = {}) {
  return {name + "/manifest/AndroidManifest.xml", make_proto_manifest(min_sdk)};
}
MinSdk level(uint32_t number) { return {MinSdk::kNumber, number}; }

struct Opened {
  explicit Opened(Buffer file)
      : bytes(std::move(file)), package(must(Package::open(bytes, serial_for, warnings))) {}
  explicit Opened(const std::vector<Entry>& entries) : Opened(make_zip(entries)) {}

  Buffer write(const std::vector<Change>& changes = {}) const {
    const Folder folder;
    must(package.write(folder / "out", changes, serial_for));
    return read_file(folder / "out");
  }
  std::vector<std::string> entry_names() const {
    std::vector<std::string> names;
    for (const ZipEntry& entry : package.zip().entries()) names.emplace_back(entry.name);
    return names;
  }
  std::vector<std::string> code_names() const {
    std::vector<std::string> names;
    for (const dex::DexInput& input : package.code()) {
      names.push_back(fmt::format("{} {}", input.module, input.name));
    }
    return names;
  }
  const ZipEntry& entry(std::string_view name) const { return *package.zip().find(name); }
  size_t offset_of(std::string_view name) const {
    return must(package.zip().compressed(entry(name))).data() - bytes.data();
  }
  uint32_t min_sdk(std::optional<uint32_t> requested = std::nullopt) {
    const dex::Program program = must(dex::read_program(package.code(), serial_for, warnings));
    return choose_min_sdk(package, program, requested, warnings);
  }

  Buffer bytes;
  std::vector<std::string> warnings;
  Package package;
};

Error error_of(Bytes file) {
  std::vector<std::string> warnings;
  const Result<Package> package = Package::open(file, serial_for, warnings);
  return package ? Error{} : package.error();
}

// Overwrites a field of the first entry of the directory.
template <class T>
Buffer with_field(Buffer zip, size_t offset, T value) {
  std::memcpy(&zip[as_text(zip).find("PK\1\2") + offset], &value, sizeof value);
  return zip;
}

TEST(Package, LoadsWhatAndroidLoads) {
  const Opened apk({manifest(), code("classes2.dex"), code("classes.dex"), code("classes4.dex"),
                    code("assets/plugin.dex")});
  EXPECT_EQ(apk.package.kind(), Kind::kApk);
  EXPECT_THAT(apk.code_names(), ElementsAre("0 classes.dex", "0 classes2.dex"));
  EXPECT_THAT(apk.warnings, ElementsAre(HasSubstr("classes4.dex is copied unchanged")));
}

TEST(Package, FindsEveryModuleOfABundleWithTheBaseFirst) {
  const Opened bundle({module("ar"), code("ar/dex/classes.dex"), module("art"), module("base"),
                       code("base/dex/classes.dex"), code("base/assets/classes.dex")});
  EXPECT_EQ(bundle.package.kind(), Kind::kBundle);
  EXPECT_THAT(bundle.code_names(), ElementsAre("0 base/dex/classes.dex", "1 ar/dex/classes.dex"));
}

TEST(Package, KeepsFreelyNamedFilesOfAZipApart) {
  const Opened zip({code("out/a.dex"), code("out/b.dex"), data("__MACOSX/out/._a.dex")});
  EXPECT_THAT(zip.code_names(), ElementsAre("1 out/a.dex", "2 out/b.dex"));
}

TEST(Package, ABareFileStaysBare) {
  const Opened bare(dex_file());
  EXPECT_EQ(bare.package.kind(), Kind::kDex);
  EXPECT_EQ(as_text(bare.write({{"classes.dex", as_bytes("new")}})), "new");
}

TEST(Package, KeepsEachEntryStoredOrDeflatedAndAlignsTheStored) {
  const Opened in({manifest(), code("classes.dex", true), code("classes2.dex"), data("a", true),
                   data("lib/x86/libz.so", true), data("resources.arsc", true), data("text")});
  const Buffer other = dex_file(21);
  const Opened out(in.write({{"classes.dex", other}, {"classes2.dex", other}}));
  ASSERT_EQ(out.entry_names(), in.entry_names());
  for (const ZipEntry& entry : out.package.zip().entries()) {
    EXPECT_EQ(entry.method, in.entry(entry.name).method) << entry.name;
    EXPECT_EQ(
        must(out.package.zip().read(entry)),
        entry.name.ends_with(".dex") ? other : must(in.package.zip().read(in.entry(entry.name))));
    EXPECT_TRUE(entry.method != ZipEntry::kStored || out.offset_of(entry.name) % 4 == 0);
  }
  EXPECT_EQ(out.offset_of("lib/x86/libz.so") % 16384, 0);
  EXPECT_EQ(out.write(), out.bytes);
}

TEST(Package, AddsRemovesAndStoresEntries) {
  const Opened in({code("classes.dex"), data("gone"), data("deflated")});
  const Opened out(in.write(
      {{"new", as_bytes("1")}, {"gone", std::nullopt}, {"deflated", as_bytes("2"), true}}));
  EXPECT_THAT(out.entry_names(), ElementsAre("classes.dex", "deflated", "new"));
  EXPECT_EQ(out.entry("deflated").method, ZipEntry::kStored);
}

TEST(Package, DropsSignaturesAndNothingElse) {
  const Opened apk({manifest(), code("classes.dex"), data("META-INF/MANIFEST.MF"),
                    data("META-INF/CERT.SF"), data("META-INF/cert.rsa"), data("META-INF/A.EC"),
                    data("stamp-cert-sha256"), data("META-INF/services/p.RSA")});
  EXPECT_THAT(Opened(apk.write()).entry_names(),
              ElementsAre("AndroidManifest.xml", "classes.dex", "META-INF/services/p.RSA"));

  const Opened jar({code("classes.dex"), data("META-INF/MANIFEST.MF"), data("META-INF/A.SF")});
  EXPECT_THAT(Opened(jar.write()).entry_names(),
              ElementsAre("classes.dex", "META-INF/MANIFEST.MF"));

  const Opened bundle(
      {module("base"),
       code("base/dex/classes.dex"),
       {"base/", {}, true},
       data("META-INF/A.DSA"),
       data("BUNDLE-METADATA/com.android.tools.build.bundletool/code_transparency_signed.jwt")});
  EXPECT_THAT(Opened(bundle.write()).entry_names(),
              ElementsAre("base/manifest/AndroidManifest.xml", "base/dex/classes.dex"));
}

TEST(Package, HoldsMoreEntriesThanSixteenBitsCount) {
  std::vector<Entry> entries{code("classes.dex")};
  while (entries.size() < 66'000) entries.push_back({std::to_string(entries.size()), {}, true});
  EXPECT_EQ(Opened(Opened(entries).write()).package.zip().entries().size(), 66'000);
}

TEST(Package, SaysWhatIsWrongWithBadInput) {
  const Buffer good = make_zip({code("classes.dex"), data("other")});
  const std::pair<Buffer, const char*> cases[] = {
      {{}, "empty"},
      {buffer_of("plain text"), "not a zip archive or a DEX file"},
      {{good.begin(), good.end() - 30}, "truncated"},
      {make_zip({manifest()}), "no DEX file inside: it has no classes.dex"},
      {make_zip({data("A.class")}), "D8"},
      {make_zip({data("app.apk")}), "unzip"},
      {make_zip({code("classes.dex"), data("x"), data("x")}), "x: two entries"},
      {with_field(good, 8, uint16_t{1}), "classes.dex: is encrypted"},
      {with_field(good, 10, uint16_t{12}), "compression method 12"},
      {with_field(good, 16, 0), "classes.dex: damaged: wrong CRC"},
      {with_field(good, 20, uint32_t(as_text(good).find("PK\1\2"))), "overlaps"},
      {with_field(good, 24, 900'000'000), "cannot be inflated"},
      {with_field(good, 24, 2'000'000'000), "limit"},
      {with_field(good, 46, 'k'), "does not agree"},
  };
  for (const auto& [file, cause] : cases) EXPECT_THAT(error_of(file).message, HasSubstr(cause));
}

TEST(Package, DamageAnywhereIsRefusedOrLeavesTheCodeIntact) {
  const Buffer dex = dex_file();
  const Buffer good = make_zip({data("first", true), code("classes.dex")});
  for (size_t at = 0; at < good.size(); ++at) {
    EXPECT_EQ(error_of(Bytes(good).first(at)).kind, ErrorKind::kBadInput);
    Buffer damaged = good;
    damaged[at] ^= 0xff;
    std::vector<std::string> warnings;
    const Result<Package> package = Package::open(damaged, serial_for, warnings);
    EXPECT_TRUE(!package || as_text(package->code()[0].bytes) == as_text(dex)) << at;
  }
}

TEST(MinSdk, TheManifestDecides) {
  Opened apk({manifest(level(23)), code("classes.dex")});
  EXPECT_EQ(apk.min_sdk(), 23);
  EXPECT_THAT(apk.warnings, IsEmpty());
  EXPECT_EQ(apk.min_sdk(30), 23);
  EXPECT_THAT(apk.warnings, ElementsAre(HasSubstr("--min-sdk 30 is ignored")));
}

TEST(MinSdk, AManifestWithoutOneAllowsAnyDevice) {
  Opened apk({manifest(), code("classes.dex")});
  EXPECT_EQ(apk.min_sdk(), 1);
  EXPECT_EQ(apk.min_sdk(19), 19);
}

TEST(MinSdk, ACodenameOrDamageFallsBackOnTheCode) {
  for (const Entry& entry :
       {manifest({MinSdk::kCodename}), data("AndroidManifest.xml"),
        module("base", {MinSdk::kCodename}), data("base/manifest/AndroidManifest.xml")}) {
    Opened app({entry, code("classes.dex"), code("base/dex/classes.dex")});
    app.warnings.clear();
    EXPECT_EQ(app.min_sdk(), 26);
    EXPECT_THAT(app.warnings, ElementsAre(HasSubstr("assuming minimum SDK 26")));
  }
}

TEST(MinSdk, ABundleHasTheLowestOfItsModules) {
  const auto of = [](MinSdk base, MinSdk feature) {
    return Opened({module("base", base), module("a", feature), code("base/dex/classes.dex")})
        .min_sdk();
  };
  EXPECT_EQ(of(level(24), level(28)), 24);
  EXPECT_EQ(of(level(24), level(21)), 21);
  EXPECT_EQ(of(level(24), {}), 24);
  EXPECT_EQ(of({}, level(28)), 1);
}

TEST(MinSdk, WithoutAManifestTheOptionThenTheMarkerThenTheVersionDecide) {
  Opened marked(assemble_smali(R"(.class public LA;
.super Ljava/lang/Object;
.source "~~D8{\"min-api\":27}"
)"));
  EXPECT_EQ(marked.min_sdk(33), 33);
  EXPECT_EQ(marked.min_sdk(), 27);
  EXPECT_EQ(Opened(dex_file(26)).min_sdk(), 26);
  EXPECT_EQ(Opened({code("classes.dex"), {"classes2.dex", dex_file(21)}}).min_sdk(), 1);
}

}  // namespace
}  // namespace dexmill::package
