// What calls and class initializers do, the options that bear on that, and summaries.
#include "tests/facts/world.h"

namespace dexmill::passes {
namespace {

constexpr const char* kFunction = "pure safe same heapless";

struct Effects : testing::Test, World {
  Effects() : World("effects.smali") {}

  std::string util(const std::string& method) { return call_static("LUtil;." + method); }
  bool is_left_alone(std::string_view owner, std::string_view method) {
    return ProgramFacts::link(loaded.program, input)
        .must_leave_alone(loaded.find_class(owner),
                          loaded.find_method(std::string(owner) + "." + std::string(method)));
  }
};

TEST_F(Effects, ThrowingIsApartFromSideEffects) {
  EXPECT_EQ(util("twice:(I)I"), kFunction);
  EXPECT_EQ(util("halve:(I)I"), kFunction);
  EXPECT_EQ(util("divide:(II)I"), "pure same heapless");
  EXPECT_EQ(util("read:(LBox;)I"), "pure same");
  EXPECT_EQ(util("readIfThere:(LBox;)I"), "pure safe same");
  EXPECT_EQ(util("write:(LBox;)V"), "heapless");
}

TEST_F(Effects, LoopsAndRecursionMayNotEnd) {
  EXPECT_EQ(util("jumpsBack:(I)I"), kFunction);
  EXPECT_EQ(util("loop:(I)V"), "");
  EXPECT_EQ(util("ping:()V"), "");
  EXPECT_EQ(util("pong:()V"), "");
}

TEST_F(Effects, LocksVolatilesAndUnknownCodeMayDoAnything) {
  EXPECT_EQ(call_virtual("LBox;.get:()I"), "pure safe same");
  EXPECT_EQ(call_virtual("LBox;.getFlag:()I"), "");
  EXPECT_EQ(util("lock:(LBox;)V"), "");
  EXPECT_EQ(util("outside:()V"), "");
  EXPECT_EQ(util("keep:(Ljava/lang/Object;)V"), "");
  EXPECT_EQ(util("nameBox:()V"), kFunction);
  EXPECT_EQ(util("nameMissing:()V"), "");
}

TEST_F(Effects, AConstructorMayWriteItsReceiverAlone) {
  EXPECT_EQ(call_direct("LBox;.<init>:()V"), "pure safe heapless");
  EXPECT_EQ(call_direct("LBox;.<init>:(I)V"), "pure safe heapless");
  EXPECT_EQ(call_direct("LBox;.<init>:(Z)V"), "safe heapless");
  EXPECT_EQ(call_direct("LBox;.<init>:(LBox;)V"), "heapless");
  EXPECT_EQ(call_direct("LBox;.<init>:(Lgone/View;)V"), "pure safe heapless");
  EXPECT_EQ(call_direct("LBox;.<init>:(Ljava/lang/Object;)V"), "");
  EXPECT_EQ(call_virtual("LBox;.set:(I)LBox;"), "safe heapless non-null receiver");
}

TEST_F(Effects, NewObjectsAreRemovableButNotMergeable) {
  EXPECT_EQ(util("make:()LBox;"), "pure safe heapless non-null");
  EXPECT_EQ(util("print:(I)Ljava/lang/String;"), "pure safe non-null");
  EXPECT_EQ(util("makeFinalized:()V"), "");
  EXPECT_EQ(util("fill:(I)[I"), "pure safe heapless non-null");
  EXPECT_EQ(util("overfill:(I)[I"), "pure heapless non-null");
  EXPECT_EQ(util("misfill:(Ljava/lang/Object;)V"), "pure heapless");
  EXPECT_EQ(util("allocate:(I)V"), "pure heapless");
}

TEST_F(Effects, APromiseHoldsOnEveryPath) {
  EXPECT_EQ(call_virtual("LBox;.reset:()LBox;"), "safe heapless non-null receiver");
  EXPECT_EQ(call_virtual("LBox;.either:(LBox;)LBox;"), "pure safe same heapless non-null");
  EXPECT_EQ(call_virtual("LBox;.getNext:()LBox;"), "pure safe same");
  EXPECT_EQ(util("maybe:(I)Ljava/lang/String;"), kFunction);
  EXPECT_EQ(call_virtual("LBox;.cast:()Ljava/lang/String;"), "pure same heapless non-null");
  EXPECT_EQ(call_virtual("LBox;.fail:()LBox;"), "");
}

TEST_F(Effects, ANullCheckIsKnownByItsShape) {
  EXPECT_EQ(util("a:(JLjava/lang/Object;)V"), "checks1");
  EXPECT_EQ(util("b:(Ljava/lang/Object;)V"), "checks0");
  EXPECT_EQ(util("checkNotNull:(Ljava/lang/Object;)V"), kFunction);
  EXPECT_EQ(util("checkNull:(Ljava/lang/Object;)V"), "");
  EXPECT_EQ(util("checkNotZero:(I)V"), "");
  EXPECT_EQ(util("checksConstant:()V"), kFunction);
  EXPECT_EQ(util("checksArgument:(Ljava/lang/Object;)V"), "");
}

TEST_F(Effects, TheCoreTableKeepsThePropertiesApart) {
  input.min_sdk = 24;
  EXPECT_EQ(call_static("Ljava/lang/Math;.max:(II)I"), kFunction);
  EXPECT_EQ(call_static("Ljava/lang/Math;.floorDiv:(II)I"), "pure same heapless");
  EXPECT_EQ(call_static("Ljava/lang/Math;.random:()D"), "");
  EXPECT_EQ(call_static("Ljava/lang/Integer;.valueOf:(I)Ljava/lang/Integer;"),
            "pure safe heapless non-null");
  EXPECT_EQ(call_static("Ljava/lang/Boolean;.getBoolean:(Ljava/lang/String;)Z"), "");
  EXPECT_EQ(call_virtual("Ljava/lang/String;.toLowerCase:()Ljava/lang/String;"), "non-null");
  EXPECT_EQ(call_virtual("Ljava/lang/Object;.hashCode:()I"), "");
  EXPECT_EQ(call_direct("Ljava/lang/Throwable;.<init>:()V"), "");
}

TEST_F(Effects, ALongChainOfCallsNeedsNoStack) {
  constexpr uint32_t kLength = 50'000;
  constexpr uint16_t kCallAndReturn[] = {0x0071, 0, 0, 0x000e};
  std::vector<uint32_t> ids;
  ids.reserve(kLength);
  for (uint32_t link = 0; link < kLength; ++link) {
    ids.push_back(symbols().intern_method(fmt::format("LChain;.m{}:()V", link)).index);
  }
  ids.push_back(symbols().find_method("LUtil;.complain:()V").index);
  std::vector<dex::Code> bodies(kLength);
  std::vector<dex::Method> methods;
  for (uint32_t link = 0; link < kLength; ++link) {
    bodies[link] = {.units = kCallAndReturn, .refs = {&ids[link + 1], 1}};
    methods.push_back({dex::MethodId(ids[link]), dex::kAccPublic | dex::kAccStatic, &bodies[link]});
  }
  loaded.program.files[0].classes.push_back({.type = type("LChain;"),
                                             .superclass = type("Ljava/lang/Object;"),
                                             .flags = dex::kAccPublic,
                                             .methods = methods});
  EXPECT_EQ(call_static("LChain;.m0:()V"), kFunction);
}

TEST_F(Effects, InferenceCanBeTurnedOffAndOverruled) {
  input.options.compute_pure_methods = false;
  EXPECT_EQ(util("twice:(I)I"), "");
  EXPECT_EQ(call_static("Ljava/lang/Math;.max:(II)I"), kFunction);
  const std::string fence = "Ljava/lang/ref/Reference;.reachabilityFence:(Ljava/lang/Object;)V";
  input.options.pure_methods = {"LUtil;.loop:(I)V", "Lgone/View;.id:()I", "LAbsent;.x:()V", fence};
  EXPECT_EQ(call_static("LUtilChild;.loop:(I)V"), kFunction);
  EXPECT_EQ(call_virtual("Lgone/View;.id:()I"), kFunction);
  EXPECT_EQ(call_virtual("LUtil;.loop:(I)V"), "");
  EXPECT_EQ(call_static(fence), "");
}

TEST_F(Effects, FieldsAreFixedOnlyByTheUsersWord) {
  EXPECT_EQ(field("LSettings;.same:I"), "resolves plain LSettings;");
  input.options.finalish_field_names = {"value", "flag"};
  EXPECT_EQ(field("LBox;.value:I"), "resolves writable plain fixed LBox;");
  EXPECT_EQ(field("LBox;.flag:I"), "resolves writable LBox;");
  input.options.analyze_constructors = true;
  EXPECT_EQ(field("LSettings;.same:I"), "resolves plain fixed =7 LSettings;");
  EXPECT_EQ(field("LSettings;.differs:I"), "resolves plain fixed LSettings;");
  EXPECT_EQ(field("LSettings;.late:I"), "resolves plain fixed LSettings;");
  EXPECT_EQ(field("LSettings;.narrow:B"), "resolves plain fixed LSettings;");
  EXPECT_EQ(field("LSettings;.patched:I"), "resolves plain LSettings;");
  EXPECT_EQ(field("LSettings;.loose:I"), "resolves writable plain LSettings;");
  EXPECT_EQ(from("LSettings;", "<init>").field("LSettings;.same:I"),
            "resolves writable plain LSettings;");
}

TEST_F(Effects, ExcludedMethodsAreLeftAloneAndOpaque) {
  EXPECT_TRUE(is_left_alone("LSensitive;", "idle:()V"));
  EXPECT_EQ(call_static("LSensitive;.idle:()V"), "");
  EXPECT_FALSE(is_left_alone("LUtil;", "marked:()V"));
  input.options.no_optimizations_annotations = {"LKeepAsIs;"};
  EXPECT_TRUE(is_left_alone("LUtil;", "marked:()V"));
  EXPECT_EQ(util("marked:()V"), "");
  EXPECT_FALSE(is_left_alone("LUtilChild;", "idle:()V"));
  input.options.no_optimizations_blocklist = {"LUtil;"};
  EXPECT_TRUE(is_left_alone("LUtilChild;", "idle:()V"));
  EXPECT_FALSE(is_left_alone("LBox;", "get:()I"));
}

TEST_F(Effects, ASummaryFromAnotherBuildGivesTheSameAnswers) {
  World other({assemble_file("hierarchy.smali"), assemble_file("effects.smali")});
  std::vector<ClassSummary> summaries;
  for (const dex::Class& owner : loaded.program.files[0].classes) {
    const dex::Class& twin = other.loaded.find_class(symbols().descriptor(owner.type));
    const auto summary =
        deserialize_summary(serialize_summary(summarize_class(other.symbols(), twin)), owner);
    summaries.push_back(summary.value_or(ClassSummary()));
  }
  input.summaries = summaries;
  EXPECT_EQ(util("make:()LBox;"), "pure safe heapless non-null");
  EXPECT_EQ(util("a:(JLjava/lang/Object;)V"), "checks1");
}

TEST_F(Effects, ASummaryThatDoesNotFitIsRefused) {
  const dex::Class& owner = loaded.find_class("LUtil;");
  ClassSummary summary = summarize_class(symbols(), owner);
  const Buffer bytes = serialize_summary(summary);
  EXPECT_TRUE(deserialize_summary(bytes, owner));
  EXPECT_FALSE(deserialize_summary(Bytes(bytes).first(bytes.size() - 1), owner));
  EXPECT_FALSE(deserialize_summary(bytes, loaded.find_class("LBox;")));
  ++summary.steps[0].pc;
  EXPECT_FALSE(deserialize_summary(serialize_summary(summary), owner));
}

struct Initializers : testing::Test, World {
  Initializers() : World({assemble_file("initializers.smali"), assemble_file("second.smali")}) {}
};

TEST_F(Initializers, AnInnocentOneKeepsToItsOwnClass) {
  EXPECT_EQ(init("LNone;"), "");
  EXPECT_EQ(init("Ljava/lang/String;"), "");
  for (const char* name : {"LQuiet;", "LWakesQuiet;", "LColor;"})
    EXPECT_EQ(init(name), "runs") << name;
  for (const char* name : {"LReads;", "LWrites;", "LThrows;", "LSpins;", "LWakesLoud;", "LPing;",
                           "LPong;", "LScreen;", "LAbsent;"}) {
    EXPECT_EQ(init(name), "runs effects") << name;
  }
}

TEST_F(Initializers, OnlyInterfacesWithDefaultMethodsComeAlong) {
  EXPECT_EQ(init("LHasPlain;"), "");
  EXPECT_EQ(init("LHasDefault;"), "runs effects");
  EXPECT_EQ(init("LSubinterface;"), "");
}

TEST_F(Initializers, ARunningMethodsClassesHaveBegun) {
  EXPECT_EQ(from("LLoud;", "idle").init("LLoud;"), "");
  EXPECT_EQ(from("LLoud;", "member").init("LLoud;"), "");
  EXPECT_EQ(init("LQuietChild;"), "runs");
  EXPECT_EQ(from("LEmptyChild;", "idle").init("LLoud;"), "");
  EXPECT_EQ(from("LScreen;", "idle").init("LScreen;"), "");
  EXPECT_EQ(from("LLoudDefault;", "idle").init("LLoudDefault;"), "");
  EXPECT_EQ(from("LLoudDefault;", "work").init("LLoudDefault;"), "runs effects");
}

TEST_F(Initializers, AnInstanceMayOutliveAFailedInitializer) {
  EXPECT_EQ(from("LLeaks;", "idle").init("LLeaks;"), "");
  EXPECT_EQ(from("LLeaks;", "member").init("LLeaks;"), "runs effects LLeaks;.value:I");
}

TEST_F(Initializers, ATriggerInsideACallIsAnEffectOfTheCall) {
  EXPECT_EQ(call_static("LUser;.readQuiet:()I"), "pure safe same");
  EXPECT_EQ(call_static("LUser;.readLoud:()I"), "");
  EXPECT_EQ(call_static("LLoud;.own:()I"), "pure safe same");
}

TEST_F(Initializers, ATriggerSkipsOnlyClassesThatSetNothing) {
  EXPECT_EQ(init("LLoud;"), "runs effects LLoud;.value:I");
  EXPECT_EQ(init("LEmptyChild;"), "runs effects LLoud;.value:I");
  EXPECT_EQ(init("LQuietChild;"), "runs effects LQuietChild;.mine:I");
  EXPECT_EQ(init("LValuedChild;"), "runs effects");
}

TEST_F(Initializers, ATriggerAddsNoReferenceToTheFile) {
  EXPECT_EQ(from("LFar;", "read", 1).init("LLoud;"), "runs effects LLoud;.big:J");
  EXPECT_EQ(init("LQuietChild;"), "runs effects");
}

}  // namespace
}  // namespace dexmill::passes
