// Classes, members, libraries, and the recording of questions.
#include "tests/facts/world.h"
#include "tests/fixtures/packages.h"

namespace dexmill::passes {
namespace {

using dex::Opcode;

constexpr const char* kObject = "Ljava/lang/Object;";
constexpr const char* kFunction = "pure safe same heapless";

struct Hierarchy : testing::Test, World {
  Hierarchy() : World("hierarchy.smali") {}
};

TEST_F(Hierarchy, SubtypesAreKnownWhereEverySupertypeIs) {
  EXPECT_EQ(subtype("Lq/Grandchild;", "Lp/Base;"), "yes");
  EXPECT_EQ(subtype("Lp/Leaf;", "Lp/Shape;"), "yes");
  EXPECT_EQ(subtype("Lp/Base;", "Lp/Leaf;"), "no");
  EXPECT_EQ(subtype("Lp/Base;", "Ljava/io/Serializable;"), "no");
  EXPECT_EQ(subtype("Lp/Failure;", "Ljava/io/Serializable;"), "yes");
  EXPECT_EQ(subtype("Lp/Failure;", "Ljava/lang/Error;"), "no");
  // Core classes gain interfaces.
  EXPECT_EQ(subtype("Lp/Failure;", "Ljava/lang/Runnable;"), "unknown");
  EXPECT_EQ(subtype("Lp/Orphan;", "Lp/Base;"), "unknown");
  EXPECT_EQ(subtype("Lp/Orphan;", "Lgone/Type;"), "yes");
  EXPECT_EQ(subtype("Lp/Listener;", "Lp/Shape;"), "unknown");
  EXPECT_EQ(subtype("Lp/Screen;", "Lp/Base;"), "no");
  EXPECT_EQ(subtype("Lp/Screen;", "Landroid/content/Context;"), "unknown");
  EXPECT_EQ(subtype("Lgone/Type;", kObject), "yes");
}

TEST_F(Hierarchy, ArraysFollowTheirElements) {
  EXPECT_EQ(subtype("[[Lp/Leaf;", "[[Lp/Shape;"), "yes");
  EXPECT_EQ(subtype("[[I", "[Ljava/lang/Object;"), "yes");
  EXPECT_EQ(subtype("[I", "[Ljava/lang/Object;"), "no");
  EXPECT_EQ(subtype("[I", "[J"), "no");
  EXPECT_EQ(subtype("[I", "Ljava/lang/Cloneable;"), "yes");
  EXPECT_EQ(subtype(kObject, "[I"), "no");
  EXPECT_EQ(of_class("[[I"), "resolves final");
  EXPECT_EQ(of_class("[Lp/Base;"), "resolves");
  EXPECT_EQ(of_class("[Lgone/Type;"), "");
}

TEST_F(Hierarchy, OnlyAConcreteClassWithoutAFinalizerIsPlain) {
  EXPECT_EQ(of_class("Lp/Leaf;"), "resolves final plain");
  EXPECT_EQ(of_class("Lp/Abstract;"), "resolves");
  EXPECT_EQ(of_class("Lp/Shape;"), "resolves");
  EXPECT_EQ(of_class("Lp/FinalizedChild;"), "resolves");
  EXPECT_EQ(of_class("Lp/Screen;"), "");
}

TEST_F(Hierarchy, ARunningMethodProvesThatItsClassLinks) {
  EXPECT_EQ(of_class("Lp/Orphan;"), "");
  EXPECT_EQ(field("Lp/Orphan;.open:I"), "plain Lp/Orphan;");
  EXPECT_EQ(call_virtual("Lp/Orphan;.sealed:()I"), "");
  from("Lp/Orphan;");
  EXPECT_EQ(of_class("Lp/Orphan;"), "resolves");
  EXPECT_EQ(field("Lp/Orphan;.open:I"), "resolves writable plain Lp/Orphan;");
  EXPECT_EQ(call_virtual("Lp/Orphan;.sealed:()I"), kFunction);
}

TEST_F(Hierarchy, IllegalClassesDoNotResolve) {
  EXPECT_EQ(of_class("Lp/Task;"), "resolves plain");
  for (const std::string name :
       {"ExtendsFinal", "ExtendsInterface", "ImplementsClass", "ExtendsLocal", "ExtendsString",
        "OverridesFinal", "Descendant", "RunsOffTheEnd"}) {
    EXPECT_EQ(of_class("Lbad/" + name + ";"), "") << name;
    EXPECT_EQ(init("Lbad/" + name + ";"), "runs effects") << name;
  }
  for (const std::string name : {"OverridesNotify", "HiddenArea", "HiddenRun"}) {
    EXPECT_EQ(of_class("Lbad/" + name + ";"), "plain") << name;
    EXPECT_EQ(init("Lbad/" + name + ";"), "runs effects") << name;
  }
  EXPECT_EQ(subtype("Lbad/ExtendsFinal;", "Lp/Leaf;"), "unknown");
  EXPECT_EQ(call_static("Lbad/RunsOffTheEnd;.helper:()I"), "");
}

TEST_F(Hierarchy, ACycleIsUnknownWithAllBelowIt) {
  loaded.find_class("Lp/Base;").superclass = type("Lq/Grandchild;");
  EXPECT_EQ(subtype("Lq/Child;", "Lp/Base;"), "unknown");
  EXPECT_EQ(of_class("Lp/Leaf;"), "");
  EXPECT_EQ(field("Lp/Leaf;.absent:I"), "");
  EXPECT_EQ(of_class("Lp/Neighbour;"), "resolves plain");
}

TEST_F(Hierarchy, AClassThatFailsVerificationIsUnknown) {
  EXPECT_EQ(init("Lq/Child;"), "");
  const dex::TypeId failed[] = {type("Lp/Base;")};
  input.unverifiable = failed;
  EXPECT_EQ(init("Lq/Child;"), "runs effects");
  EXPECT_EQ(call_static("Lp/Base;.helper:()I"), "");
}

TEST_F(Hierarchy, AVeryDeepHierarchyIsUnknownBelowTheLimit) {
  dex::TypeId above = type(kObject);
  std::vector<dex::Class>& classes = loaded.program.files[0].classes;
  for (int depth = 0; depth < 30'000; ++depth) {
    classes.push_back({.type = type(fmt::format("LDeep{};", depth)),
                       .superclass = above,
                       .flags = dex::kAccPublic});
    above = classes.back().type;
  }
  EXPECT_EQ(subtype("LDeep100;", "LDeep0;"), "yes");
  EXPECT_EQ(subtype("LDeep29999;", "LDeep0;"), "unknown");
}

TEST_F(Hierarchy, ThePlatformMayHideAnAppClass) {
  EXPECT_EQ(of_class("Landroid/support/Compat;"), "resolves plain");
  EXPECT_EQ(of_class("Lorg/apache/commons/codec/binary/Base32;"), "resolves plain");
  EXPECT_EQ(of_class("Lorg/apache/commons/codec/binary/Base64;"), "");
  from("Lorg/json/JSONObject;", "helper");
  EXPECT_EQ(of_class("Lorg/json/JSONObject;"), "");
  EXPECT_EQ(field("Lorg/json/JSONObject;.open:I"), "");
  EXPECT_EQ(call_static("Lorg/json/JSONObject;.helper:()I"), "");
  EXPECT_EQ(init("Lorg/json/JSONObject;"), "runs effects");
}

TEST_F(Hierarchy, TheCoreTableHoldsFromAnApiLevelOn) {
  input.min_sdk = 18;
  EXPECT_EQ(of_class("Ljava/lang/AutoCloseable;"), "");
  EXPECT_EQ(call_static("Ljava/lang/Integer;.compare:(II)I"), "");
  EXPECT_EQ(field("Landroid/os/Build$VERSION;.SDK_INT:I"),
            "resolves static plain Landroid/os/Build$VERSION;");
  input.min_sdk = 19;
  EXPECT_EQ(of_class("Ljava/lang/AutoCloseable;"), "resolves");
  EXPECT_EQ(call_static("Ljava/lang/Integer;.compare:(II)I"), kFunction);
}

TEST_F(Hierarchy, FieldsResolveThroughSupertypes) {
  EXPECT_EQ(field("Lq/Grandchild;.open:I"), "resolves writable plain Lp/Base;");
  EXPECT_EQ(field("Lp/Leaf;.SIDES:I"), "resolves static plain Lp/Shape;");
  EXPECT_EQ(field("Lp/Base;.open:J"), "");
  EXPECT_EQ(field("Lp/Base;.shared:I"), "resolves writable Lp/Base;");
  EXPECT_EQ(field("Lp/Base;.lost:Lgone/Type;"), "resolves plain Lp/Base;");
  // The missing interface is searched before the superclass.
  EXPECT_EQ(field("Lp/Listener;.count:I"), "");
}

TEST_F(Hierarchy, AccessIsChecked) {
  const std::string usable = "resolves writable plain Lp/Base;";
  EXPECT_EQ(from("Lp/Base;").field("Lp/Base;.secret:I"), usable);
  EXPECT_EQ(field("Lp/Base;.last:I"), usable);
  EXPECT_EQ(from("Lp/Neighbour;").field("Lp/Base;.secret:I"), "");
  EXPECT_EQ(field("Lp/Base;.last:I"), "resolves plain Lp/Base;");
  EXPECT_EQ(field("Lp/Base;.local:I"), usable);
  EXPECT_EQ(of_class("Lp/Local;"), "resolves plain");
  EXPECT_EQ(call_static("Lp/Base;.localHelper:()I"), kFunction);
  EXPECT_EQ(from("Lq/Child;").field("Lp/Base;.local:I"), "");
  EXPECT_EQ(field("Lp/Base;.guarded:I"), usable);
  EXPECT_EQ(from("Lq/Stranger;").field("Lp/Base;.guarded:I"), "");
  EXPECT_EQ(of_class("[Lp/Local;"), "");
  EXPECT_EQ(field("Lp/Local;.open:I"), "");
  EXPECT_EQ(call_static("Lp/Base;.localHelper:()I"), "");
}

TEST_F(Hierarchy, AVirtualCallIsKnownOnlyIfNothingCanOverrideIt) {
  EXPECT_EQ(call_virtual("Lq/Child;.sealed:()I"), kFunction);
  EXPECT_EQ(call_virtual("Lp/Leaf;.area:()I"), kFunction);
  EXPECT_EQ(call_virtual("Lp/Base;.overridable:()I"), "");
  EXPECT_EQ(call_virtual("Lp/Leaf;.overridable:()I"), "");
  EXPECT_EQ(call(Opcode::kInvokeInterface, "Lp/Shape;.area:()I"), "");
  EXPECT_EQ(call_virtual("Lp/Failure;.getClass:()Ljava/lang/Class;"),
            "pure safe same heapless non-null");
  EXPECT_EQ(from("Lq/Child;").call(Opcode::kInvokeSuper, "Lp/Base;.overridable:()I"), kFunction);
  EXPECT_EQ(from("Lq/Grandchild;").call(Opcode::kInvokeSuper, "Lp/Base;.overridable:()I"), "");
}

TEST_F(Hierarchy, TheWrongKindOfCallIsUnknown) {
  from("Lp/Base;");
  EXPECT_EQ(call_direct("Lp/Base;.own:()I"), kFunction);
  EXPECT_EQ(call_static("Lq/Child;.helper:()I"), kFunction);
  EXPECT_EQ(call_virtual("Lp/Base;.own:()I"), "");
  EXPECT_EQ(call_virtual("Lp/Base;.helper:()I"), "");
  EXPECT_EQ(call_static("Lp/Base;.sealed:()I"), "");
  EXPECT_EQ(call_direct("Lp/Base;.sealed:()I"), "");
  EXPECT_EQ(call(Opcode::kInvokeInterface, "Lp/Base;.sealed:()I"), "");
  EXPECT_EQ(call_direct("Lp/Base;.<init>:()V"), "");  // Object's is not inherited.
}

TEST(Duplicates, TheFirstWinsAndTheOtherLearnsNothingOfItself) {
  World world({assemble_file("hierarchy.smali"), assemble_file("second.smali")});
  EXPECT_EQ(world.from("Lp/Guest;", "", 1).of_class("Lp/Base;"), "resolves plain");
  EXPECT_EQ(world.field("Lp/Base;.other:I"), "");
  EXPECT_EQ(world.from("Lp/Base;", "", 0).field("Lp/Base;.secret:I"),
            "resolves writable plain Lp/Base;");
  EXPECT_EQ(world.from("Lp/Base;", "", 1).field("Lp/Base;.open:I"), "");
  EXPECT_EQ(world.of_class("Lp/Base;"), "");
}

TEST(Modules, AFeatureSeesTheBaseButNothingSeesAFeature) {
  World world({assemble_file("hierarchy.smali"), assemble_file("second.smali")});
  EXPECT_EQ(world.of_class("Lf/Feature;"), "resolves final plain");
  EXPECT_EQ(world.from("Lp/Guest;", "", 1).of_class("Lp/Local;"), "resolves plain");
  world.loaded.program.files[1].module = 1;
  EXPECT_EQ(world.of_class("Lf/Feature;"), "resolves final plain");
  EXPECT_EQ(world.of_class("Lp/Leaf;"), "resolves final plain");
  EXPECT_EQ(world.of_class("Lp/Local;"), "plain");  // It may have another class loader.
  EXPECT_EQ(world.from("Lp/Base;").of_class("Lf/Feature;"), "");
  EXPECT_EQ(world.field("Lf/Feature;.open:I"), "");
}

TEST(Modules, AClassInTwoFeaturesIsUnknownInBoth) {
  World world({assemble_file("second.smali"), assemble_file("second.smali")});
  world.loaded.program.files[0].module = 1;
  world.loaded.program.files[1].module = 2;
  EXPECT_EQ(world.from("Lp/Guest;").of_class("Lf/Feature;"), "");
}

// A public class or interface with a plain field `x` and a volatile one `y`.
Buffer class_file(std::string_view name, bool is_interface) {
  Buffer out{0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, 52, 0, 8, 5, 0, 0, 0, 0, 0, 0, 0, 0};
  for (const std::string_view text : {name, {"x"}, {"y"}, {"I"}}) {
    out.insert(out.end(), {1, 0, uint8_t(text.size())});
    out.insert(out.end(), text.begin(), text.end());
  }
  out.insert(out.end(), {7, 0, 3});
  for (const int word : {is_interface ? 0x601 : 0x21, 7, 0, 0, 2, 1, 4, 6, 0, 0x41, 5, 6, 0}) {
    out.insert(out.end(), {uint8_t(word >> 8), uint8_t(word)});
  }
  return out;
}

TEST_F(Hierarchy, ALibraryTellsKindsButProvesNothingExists) {
  const Buffer jar =
      fixtures::make_zip({{"gone/Type.class", class_file("gone/Type", false)},
                          {"gone/Interface.class", class_file("gone/Interface", true)},
                          {"gone/Misnamed.class", class_file("gone/Type", true)},
                          {"p/Leaf.class", fixtures::buffer_of("damaged")}});
  EXPECT_EQ(interface("Lgone/Interface;"), "unknown");
  library::Library library;
  fixtures::must(library.add("lib.jar", jar));
  input.library = &library;
  EXPECT_EQ(interface("Lgone/Interface;"), "yes");
  EXPECT_EQ(interface("Lgone/Type;"), "no");
  EXPECT_EQ(interface("Lgone/Misnamed;"), "unknown");
  EXPECT_EQ(of_class("Lgone/Type;"), "");
  EXPECT_EQ(of_class("Lp/Orphan;"), "");
  EXPECT_EQ(field("Lgone/Type;.x:I"), "plain Lgone/Type;");
  EXPECT_EQ(field("Lgone/Type;.y:I"), "Lgone/Type;");
  EXPECT_EQ(of_class("Lp/Leaf;"), "");
}

TEST(Library, ReadsDexFilesAndTheFirstOfAName) {
  const Buffer dex = assemble_file("second.smali");
  const Buffer jar = fixtures::make_zip({{"classes.dex", assemble_file("hierarchy.smali")}});
  library::Library library;
  fixtures::must(library.add("a.dex", dex));
  fixtures::must(library.add("b.jar", jar));
  EXPECT_EQ(library.class_flags("Lp/Base;"), dex::kAccPublic | dex::kAccFinal);
  EXPECT_EQ(library.fields("Lp/Orphan;").at(library::field_key("open", "I")), dex::kAccPublic);
  EXPECT_FALSE(library.contains("Lgone/Type;"));
}

TEST(Library, RefusesWhatIsNoLibraryByName) {
  const Buffer archive = fixtures::make_zip({{"classes.jar", {}}});
  const Buffer text = fixtures::buffer_of("not a jar");
  library::Library library;
  EXPECT_EQ(library.add("a.aar", archive).error().message,
            "a.aar: this is an Android archive; give the classes.jar inside it");
  EXPECT_TRUE(library.add("b.jar", text).error().message.starts_with("b.jar: "));
}

TEST(Library, RefusesEveryTruncatedClassFile) {
  const Buffer whole = class_file("p/A", false);
  library::FieldFlags fields;
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_FALSE(library::read_class_file(Bytes(whole).first(size), "p/A", &fields)) << size;
  }
  EXPECT_TRUE(fields.empty());
  EXPECT_EQ(library::read_class_file(whole, "p/A", &fields), dex::kAccPublic);
}

TEST(Reader, AnswersWithoutAnyClassAndForLateIds) {
  dex::Program program;
  const dex::MethodId length = program.symbols.intern_method("Ljava/lang/String;.length:()I");
  const ProgramFacts facts = ProgramFacts::link(program);
  const dex::FieldId late = program.symbols.intern_field("LLate;.x:I");
  FactReader reader(facts, true);
  reader.begin_method(0, {}, {});
  EXPECT_TRUE(reader.call_facts(Opcode::kInvokeVirtual, length).no_side_effects);
  EXPECT_FALSE(reader.field_facts(late).resolves);
  EXPECT_FALSE(reader.class_facts(program.symbols.field(late).owner).resolves);
  EXPECT_TRUE(reader.init_facts({}).has_effects);
}

TEST_F(Hierarchy, EachQuestionIsRecordedOnceInOrder) {
  const dex::TypeId base = type("Lp/Base;"), leaf = type("Lp/Leaf;");
  const dex::MethodId sealed = symbols().intern_method("Lp/Base;.sealed:()I");
  FactReader& asked = link();
  for (int method = 0; method < 2; ++method) {
    asked.begin_method(0, {}, {});
    for (int round = 0; round < 2; ++round) {
      asked.init_facts(base);
      asked.class_facts(base);
      asked.is_subtype(leaf, base);
      asked.call_facts(Opcode::kInvokeVirtual, sealed);
      asked.call_facts(Opcode::kInvokeSuper, sealed);
    }
    asked.answer_hash({Question::kClass, leaf.index});
    ASSERT_EQ(asked.reads().size(), 5);
    EXPECT_EQ(asked.reads()[0].question, Question::kInit);
    EXPECT_EQ(asked.reads()[2].second, base.index);
    EXPECT_EQ(asked.reads()[4].second, uint32_t(Opcode::kInvokeSuper));
  }
}

TEST(Reader, HashesAnswersByNameNotById) {
  World small("hierarchy.smali");
  World large({assemble_file("hierarchy.smali"), assemble_file("effects.smali")});
  const auto hash = [](World& world, std::string_view field) {
    const dex::FieldId id = world.symbols().intern_field(field);
    return world.link().answer_hash({Question::kField, id.index});
  };
  ASSERT_NE(small.type("Lp/Base;"), large.type("Lp/Base;"));
  EXPECT_EQ(hash(small, "Lp/Base;.open:I"), hash(large, "Lp/Base;.open:I"));
  EXPECT_NE(hash(small, "Lp/Base;.open:I"), hash(small, "Lp/Base;.shared:I"));
  EXPECT_NE(hash(large, "Lp/Base;.open:I"), hash(large, "LBox;.value:I"));
}

}  // namespace
}  // namespace dexmill::passes
