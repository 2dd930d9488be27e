#include "passes/world/entry_points.h"

#include <gmock/gmock.h>

#include "tests/fixtures/files.h"
#include "tests/fixtures/packages.h"
#include "tests/rules/shop.h"

namespace dexmill::passes {
namespace {

using namespace fixtures;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr uint32_t kNameId = 0x01010003;
constexpr uint32_t kTextId = 0x0101014f;
constexpr uint32_t kOnClickId = 0x0101026f;
constexpr uint32_t kPropertyNameId = 0x010102e1;
constexpr std::string_view kWholeCart = "Cart Cart.<init>() Cart.<init>(I)";

// The parameter is whether the package is a bundle.
class Resources : public testing::TestWithParam<bool> {
 protected:
  static Buffer xml(const std::vector<XmlElement>& elements) {
    return GetParam() ? make_proto_xml(elements) : make_binary_xml(elements);
  }
  static Entry table(const std::vector<std::string>& strings) {
    return GetParam() ? Entry{"resources.pb", make_proto_table(strings)}
                      : Entry{"resources.arsc", make_binary_table(strings)};
  }

  std::string kept(std::vector<Entry> entries, const XmlElement& component = {"application"}) {
    const bool is_bundle = GetParam();
    entries.push_back({is_bundle ? "manifest/AndroidManifest.xml" : "AndroidManifest.xml",
                       xml({{"manifest"}, component})});
    entries.push_back({is_bundle ? "dex/classes.dex" : "classes.dex", input_.inputs[0]});
    for (Entry& entry : entries) {
      if (is_bundle) entry.name.insert(0, entry.name.starts_with("META") ? "base/root/" : "base/");
    }
    const Buffer zip = make_zip(entries);
    const package::Package package = must(package::Package::open(zip, serial_for, warnings_));
    Pins pins;
    Pinner pinner(input_.program.symbols, pins);
    must(pin_named_by_resources(package, "", input_.program, serial_for, pinner, warnings_));
    reason_ = pinner.reason_kept("Lshop/Cart;");
    return joined(pinned(input_.program, pins, kKept));
  }
  std::string kept_by(const XmlElement& element) {
    return kept({{"res/a.xml", xml({{"Root"}, element})}});
  }

  LoadedProgram input_ = load_smali(kShop);
  std::vector<std::string> warnings_;
  std::string reason_;
};

INSTANTIATE_TEST_SUITE_P(ApkAndBundle, Resources, testing::Bool());

TEST_P(Resources, TheManifestNamesClassesWholeOrRelative) {
  EXPECT_EQ(kept({}), "");
  for (const std::string name : {"shop.Cart", ".Cart", "Cart", "components:shop.Cart"}) {
    EXPECT_EQ(kept({}, {"activity", {{"", name, kNameId}}}), kWholeCart) << name;
    EXPECT_THAT(reason_, HasSubstr("AndroidManifest.xml"));
  }
  EXPECT_EQ(kept({}, {"activity", {{"", ".ui.Item", kNameId}}}), "Item");
  EXPECT_EQ(kept({}, {"activity", {{"", "other.Cart", kNameId}}}), "");
  EXPECT_THAT(warnings_, ElementsAre());
}

TEST_P(Resources, XmlNamesClassesAndMethods) {
  EXPECT_EQ(kept_by({"shop.Cart"}), kWholeCart);
  EXPECT_EQ(kept_by({"Cart"}), "");
  EXPECT_EQ(kept_by({"argument", {{"argType", "shop.ui.Item[]"}}}), "Item");
  EXPECT_EQ(kept_by({"Button", {{"", "onBuy", kOnClickId}}}), "Cart.onBuy(L)");
  EXPECT_EQ(kept_by({"Button", {{"", "onBuy", kTextId}}}), "");
  EXPECT_EQ(kept_by({"Button", {{"", "Your Cart", kTextId}}}), "");
  EXPECT_EQ(kept_by({"objectAnimator", {{"", "total", kPropertyNameId}}}), "Cart.setTotal(F)");
  EXPECT_EQ(kept_by({"CustomAttribute", {{"attributeName", "Total"}}}), "Cart.setTotal(F)");
  EXPECT_EQ(kept_by({"KeyTrigger", {{"onCross", ".close"}}}), "Base.close()");
}

TEST_P(Resources, StringsNameClassesAndMethods) {
  EXPECT_EQ(kept({table({"shop.ui.Item", "Cart", "onBuy", "total"})}), "Cart.onBuy(L) Item");
  const Entry animator{"res/a.xml", xml({{"animator", {{"", "@string/a", kPropertyNameId}}}})};
  EXPECT_EQ(kept({table({"total"}), animator}), "Cart.setTotal(F)");
  EXPECT_EQ(kept({{"assets/log.xml", buffer_of("<appender class=\"shop.Cart\"/>")}}), kWholeCart);
}

TEST_P(Resources, ServicesKeepTheirConstructorsWithoutParameters) {
  EXPECT_EQ(kept({{"META-INF/services/shop.Api",
                   buffer_of("\xef\xbb\xbfshop.Cart # ours\r\n\r\n# shop.Base\r\n")}}),
            "Api Cart Cart.<init>()");
}

TEST_P(Resources, ADamagedFileGivesAWarning) {
  Buffer cut = xml({{"shop.Cart"}});
  cut.resize(cut.size() / 2);
  kept({{"res/a.xml", cut}});
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("res/a.xml is damaged")));
}

std::string referenced_by(std::string_view smali) {
  const LoadedProgram input = load_smali(kShop);
  Pins pins;
  Pinner pinner(input.program.symbols, pins);
  pinner.begin("tests.apk");
  pin_referenced_by(load_smali(smali).program, input.program, pinner);
  return joined(pinned(input.program, pins, kKept));
}

TEST(ReferencedBy, KeepsWhatIsUsedOrOverridden) {
  EXPECT_EQ(referenced_by(R"(
.class public Ltest/Fake;
.super Lshop/Cart;
.annotation runtime Lshop/Keep;
  value = 1
.end annotation
.method public onBuy(I)V
  .registers 3
  iget v0, p0, Ltest/Fake;->count:I
  invoke-virtual {p0}, Lshop/Cart;->close()V
  invoke-direct {p0}, Lshop/Cart;-><init>()V
  return-void
.end method
)"),
            "Base.close() Base.count Cart Cart.<init>() Cart.onBuy(I) Keep Keep.value()");
}

TEST(ReferencedBy, KeepsAnInheritedImplementation) {
  EXPECT_EQ(referenced_by(R"(
.class public Ltest/Fake;
.super Lshop/Base;
.implements Ljava/io/Closeable;
)"),
            "Base Base.close()");
}

}  // namespace
}  // namespace dexmill::passes
