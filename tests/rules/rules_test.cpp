#include <gmock/gmock.h>

#include <map>

#include "formats/library/library.h"
#include "formats/mapping/mapping.h"
#include "passes/world/keep_rules.h"
#include "tests/fixtures/files.h"
#include "tests/rules/shop.h"

namespace dexmill::passes {
namespace {

using namespace fixtures;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kLibrary = R"(
.class public Llib/Widget;
.super Llib/View;

.class public Llib/View;
.super Ljava/lang/Object;
.implements Llib/Drawable;

.class public interface abstract Llib/Drawable;
.super Ljava/lang/Object;
)";

Result<rules::Rules> parse(std::string_view text,
                           const std::map<std::string, std::string>& files = {}) {
  const auto read = [&](const std::string& name) -> Result<std::string> {
    if (!files.contains(name)) return Error::bad_input("no {}", name);
    return files.at(name);
  };
  rules::Rules rules;
  TRY(rules::parse_rules("app/rules.pro", text, read, rules));
  return rules;
}

std::string error_of(std::string_view text) {
  const Result<rules::Rules> rules = parse(text);
  return rules ? "" : rules.error().message;
}

class KeepRules : public testing::Test {
 protected:
  KeepRules() { must(library_.add("lib", library_bytes_)); }

  std::string apply(const rules::Rules& rules, Pin pin = kKept) {
    Pins pins;
    Pinner pinner(input_.program.symbols, pins);
    const library::Library none;
    const NamedTypes types(input_.program, has_library_ ? library_ : none,
                           mapping_ ? &*mapping_ : nullptr, serial_for);
    pin_by_rules(rules.keep, types, serial_for, pinner);
    reason_ = pinner.reason_kept("Lshop/Cart;.onBuy:(I)V");
    return joined(pinned(input_.program, pins, pin));
  }
  std::string kept(std::string_view text, Pin pin = kKept) { return apply(must(parse(text)), pin); }
  std::string members(const std::string& specs) {
    return kept("-keepclassmembers class shop.Cart { " + specs + " }");
  }

  LoadedProgram input_ = load_smali(kShop);
  Buffer library_bytes_ = assemble_smali(kLibrary);
  library::Library library_;
  bool has_library_ = true;
  std::optional<mapping::Mapping> mapping_;
  std::string reason_;
};

constexpr std::string_view kBase = "Base Base.<init>()";
constexpr std::string_view kCart = "Cart Cart.<init>()";
constexpr std::string_view kBaseAndCart = "Base Base.<init>() Cart Cart.<init>()";

TEST(RuleSyntax, ErrorsNameFileLineAndColumn) {
  EXPECT_EQ(error_of("# a\r\n-keep class A {\r\n  int x\r\n}"),
            "app/rules.pro, line 4, column 1: expected \";\", not \"}\"");
  EXPECT_THAT(error_of("-keep A"), HasSubstr("line 1, column 7: expected class, interface"));
  EXPECT_THAT(error_of("-keep class A {"), HasSubstr("but the file ends"));
  EXPECT_THAT(error_of("-keep class\n-keep class B"), HasSubstr("line 2, column 1"));
  EXPECT_THAT(error_of("-keep,shrink class A"), HasSubstr("expected a modifier"));
  EXPECT_THAT(error_of("-if class *\n-dontwarn"), HasSubstr("expected a -keep rule"));
  EXPECT_THAT(error_of("-if class * -keep class <2>"), HasSubstr("has 1 before it"));
  EXPECT_THAT(error_of("keep class A"), HasSubstr("expected a directive"));
  EXPECT_THAT(error_of(std::string("\xff\xfe-\0k\0", 6)), HasSubstr("UTF-16"));
}

TEST(RuleSyntax, IgnoredDirectivesSwallowNoRule) {
  const rules::Rules rules =
      must(parse("\xef\xbb\xbf"
                 R"(-dontwarn a.**, !b.*
    -optimizations !code/simplification/arithmetic,!field/* -optimizationpasses 5
    -printmapping -libraryjars '<java.home>/lib/rt.jar' -repackageclasses ''
    -assumenosideeffects class Log { static int v(...) return -1..2; boolean ON = false; }
    -keep class A
    -kep class B { *; }
    -dontoptimize -keep class C)"));
  EXPECT_EQ(rules.keep.size(), 2);
  EXPECT_EQ(rules.dont_optimize, "app/rules.pro, line 7, column 5");
  EXPECT_THAT(rules.warnings, ElementsAre(HasSubstr("-kep is ignored. Did you mean")));
}

TEST(RuleSyntax, IncludesAreRelativeAndMayFormACycle) {
  const rules::Rules rules = must(
      parse("-include ../common/a.pro", {{"common/a.pro", "@b.pro\n-keep class A"},
                                         {"common/b.pro", "-include \"a.pro\"\n-keep class B"}}));
  ASSERT_EQ(rules.keep.size(), 2);
  EXPECT_EQ(rules.keep[0].origin, "common/b.pro, line 2, column 1");
  EXPECT_EQ(error_of("\n@gone.pro"), "app/rules.pro, line 2, column 1: no app/gone.pro");
}

TEST(RuleSyntax, KeepsAttributes) {
  const auto keeps = [](std::string_view text, std::string_view attribute) {
    return rules::keeps_attribute(must(parse(text)).attributes, attribute);
  };
  EXPECT_TRUE(keeps("-keepattributes Signature, *Annotation*", "RuntimeVisibleAnnotations"));
  EXPECT_FALSE(keeps("-keepattributes Signature, *Annotation*", "InnerClasses"));
  EXPECT_TRUE(keeps("-keepattributes\n-dontwarn", "Signature"));
  EXPECT_FALSE(keeps("-keepattributes !Signature,*", "Signature"));
  EXPECT_FALSE(keeps("", "Signature"));
}

TEST(RuleSyntax, ManyWildcardsDoNotBacktrackForEver) {
  for (const std::string stars : {"*", "**", "***"}) {
    std::string text;
    for (int count = 0; count < 40; ++count) text += stars + "a";
    uint32_t wildcards = 0;
    const auto pattern =
        must(rules::NamePattern::parse(text + "b?", rules::NamePattern::Of::kType, wildcards));
    rules::Captures captures(wildcards);
    EXPECT_FALSE(pattern.matches(std::string(300, 'a'), captures));
    EXPECT_TRUE(pattern.matches(std::string(300, 'a') + "bc", captures));
  }
}

TEST_F(KeepRules, PickClassesByNameKindAndAnnotation) {
  EXPECT_EQ(kept("-keep class shop.Cart"), kCart);
  EXPECT_EQ(kept("-keep class shop.?ase"), kBase);
  EXPECT_EQ(kept("-keep class shop.*Item*"), "");
  EXPECT_EQ(kept("-keep class shop.**Item*"), "Item ItemAdapter");
  EXPECT_EQ(kept("-keep class !**Adapter, shop.ui.*"), "Item");
  EXPECT_EQ(kept("-keep class !shop.*"), "Item ItemAdapter");
  EXPECT_EQ(kept("-keep interface *"), "Api Keep");
  EXPECT_EQ(kept("-keep @interface *"), "Keep");
  EXPECT_EQ(kept("-keep public !final !interface *"), kBase);
  EXPECT_EQ(kept("-keep @shop.Keep class *"), kCart);
}

TEST_F(KeepRules, SeeSupertypesInLibraries) {
  EXPECT_EQ(kept("-keep class * extends shop.Base"), kCart);
  EXPECT_EQ(kept("-keep class * implements lib.Drawable"), kBaseAndCart);
  EXPECT_EQ(kept("-keep class * extends **.View"), kBaseAndCart);
  EXPECT_EQ(kept("-keep class * extends lib.Other"), "");
}

TEST_F(KeepRules, TakeAnUnresolvedSupertypeForAnyOutsideTheInput) {
  has_library_ = false;
  EXPECT_EQ(kept("-keep class * extends lib.Other"), kBaseAndCart);
  EXPECT_EQ(kept("-keep class * extends shop.ui.Item"), "");
}

TEST_F(KeepRules, PickMembers) {
  EXPECT_EQ(members("<init>(...);"), "Cart.<init>() Cart.<init>(I)");
  EXPECT_EQ(members("Cart(int);"), "Cart.<init>(I)");
  EXPECT_EQ(members("void on*(%);"), "Cart.onBuy(I)");
  EXPECT_EQ(members("void *(**);"), "Cart.onBuy(L)");
  EXPECT_EQ(members("*** *(..., long);"), "Cart.find(ILJ)");
  EXPECT_EQ(members("*** *(..., int, long);"), "");
  EXPECT_EQ(members("** *;"), "Cart.INSTANCE");
  EXPECT_EQ(members("**[] *;"), "Cart.items");
  EXPECT_EQ(members("volatile *;"), "Cart.items");
  EXPECT_EQ(members("bridge *;"), "Cart.setTotal(F)");
  EXPECT_EQ(members("@shop.Keep <fields>;"), "Cart.items");
  EXPECT_EQ(members("private protected <fields>;"), "Base.count Cart.items");
  EXPECT_EQ(members("void close();"), "Base.close()");
}

TEST_F(KeepRules, EachVariantGivesItsPins) {
  const std::string body = " class * { void onBuy(int); }";
  EXPECT_EQ(kept("-keepclasseswithmembers" + body), "Cart Cart.onBuy(I)");
  EXPECT_EQ(reason_, "app/rules.pro, line 1, column 1");
  EXPECT_EQ(kept("-keepclasseswithmembers" + body, kNotInlined), "Cart.onBuy(I)");
  EXPECT_EQ(kept("-keepclasseswithmembers class * { void onBuy(int); int gone; }"), "");
  EXPECT_EQ(reason_, "");
  EXPECT_EQ(kept("-keepclasseswithmembernames" + body), "");
  EXPECT_EQ(kept("-keepclasseswithmembernames" + body, kFrozen), "Cart Cart.onBuy(I)");
  EXPECT_EQ(kept("-keepclassmembers,allowshrinking" + body, kFrozen), "Cart.onBuy(I)");
  EXPECT_EQ(kept("-keepclassmembers,includecode" + body, kCodeKept), "Cart.onBuy(I)");
  EXPECT_EQ(kept("-neverinline" + body, kNotInlined), "Cart.onBuy(I)");
  EXPECT_EQ(kept("-neverinline" + body, kFrozen), "");
  EXPECT_EQ(kept("-keepclassmembers,includedescriptorclasses class * { *** items; }"),
            "Cart.items Item");
}

TEST_F(KeepRules, ConditionsPassOnTheirWildcards) {
  EXPECT_EQ(kept("-if class shop.Gone -keep class shop.Api"), "");
  EXPECT_EQ(kept("-if class shop.Cart { int gone; } -keep class shop.Api"), "");
  EXPECT_EQ(kept("-if class **.Item -keep class <1>.ItemAdapter"), "ItemAdapter");
  EXPECT_EQ(kept("-if interface * { @shop.* *** *(...); } -keep class <3>Adapter"), "ItemAdapter");
  EXPECT_EQ(kept("-if interface * { @shop.Keep <methods>; } -keep class * implements <1>"), kCart);
  EXPECT_EQ(kept("-if @shop.Keep class ** -keepclassmembers class <1> { static <1> *; }"),
            "Cart.INSTANCE");
  EXPECT_EQ(kept("-if class shop.Cart { void onBuy(***); } -keepclassmembers class * {"
                 " void on*(<1>); }"),
            "Cart.onBuy(I) Cart.onBuy(L)");
  EXPECT_EQ(kept("-keepclassmembers class * { static <1> *; }"), "Cart.INSTANCE");
}

TEST_F(KeepRules, GoThroughTheMapping) {
  mapping_ = must(mapping::Mapping::read(R"(store.Basket -> shop.Cart:
    store.Good[] goods -> items
    1:1:store.Good look(int,java.lang.String,long):7:7 -> find
store.Good -> shop.ui.Item:
)"));
  EXPECT_EQ(kept("-keep class shop.Cart"), "");
  EXPECT_EQ(kept("-keep class store.B* { store.Good[] goods; store.Good look(...); }"),
            "Cart Cart.<init>() Cart.find(ILJ) Cart.items");
  // R8 may have widened what the rule was written for.
  EXPECT_EQ(kept("-keepclassmembers class * { private store.Basket *; }"), "Cart.INSTANCE");
}

TEST_F(KeepRules, SeedsKeepWhatTheyList) {
  rules::Rules rules;
  must(rules::parse_seeds("seeds.txt",
                          "shop.ui.Item\r\nshop.Cart: Cart(int)\nshop.Cart: shop.ui.Item[] items\n"
                          "shop.Cart: shop.ui.Item find(int,java.lang.String,long)\n\n",
                          rules));
  EXPECT_EQ(apply(rules), "Cart.<init>(I) Cart.find(ILJ) Cart.items Item");
  EXPECT_THAT(rules::parse_seeds("seeds.txt", "a.B\n-keep class C", rules).error().message,
              HasSubstr("seeds.txt, line 2"));
}

// Only a large program with many rules is matched through the indices of members and endings.
TEST_F(KeepRules, IndicesChangeNoResult) {
  std::string program(kShop);
  for (int number = 0; number < 100; ++number) {
    program += fmt::format(".class Lfill/C{};\n.super Ljava/lang/Object;\n", number);
  }
  for (int number = 0; number < 100; ++number) program += fmt::format(".field f{}:J\n", number);
  input_ = load_smali(program);
  std::string idle;
  for (int number = 0; number < 300; ++number)
    idle += fmt::format("-keep class **Gone{}\n", number);
  for (const std::string rule :
       {"-keep class **Adapter", "-keep @**.Keep class *", "-keep class * extends **.View",
        "-keepclassmembers final class * { void close(); }",
        "-keepclassmembers class * { long f7*; *** *Total(float); }",
        "-keepclasseswithmembers class * { @shop.Keep *; }",
        "-if class * { *** *(android.view.View); } -keepclassmembers class * { <1> *; }"}) {
    EXPECT_NE(kept(rule), "") << rule;
    EXPECT_EQ(kept(idle + rule), kept(rule)) << rule;
  }
}

}  // namespace
}  // namespace dexmill::passes
