#include "formats/library/library.h"

#include <deque>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "formats/dex/reader.h"
#include "formats/package/zip.h"

namespace dexmill::library {
namespace {

constexpr std::string_view kClassSuffix = ".class";
constexpr uint64_t kMaxClassFileBytes = uint64_t{16} << 20;

// Where a class is: in a jar or in a DEX file.
struct Source {
  const package::Zip* jar = nullptr;
  const package::ZipEntry* entry = nullptr;
  const dex::Symbols* symbols = nullptr;
  const dex::Class* definition = nullptr;
};

std::string_view name_of(std::string_view descriptor) {
  return descriptor.starts_with('L') ? descriptor.substr(1, descriptor.size() - 2) : "";
}

ClassOutline outline_of(const dex::Class& definition, const dex::Symbols& symbols) {
  ClassOutline outline{.flags = definition.flags};
  if (definition.superclass) outline.superclass = symbols.descriptor(definition.superclass);
  for (const dex::TypeId type : definition.interfaces) {
    outline.interfaces.emplace_back(symbols.descriptor(type));
  }
  for (const dex::Method& method : definition.methods) {
    const dex::MethodRef& name = symbols.method(method.id);
    outline.methods.push_back(
        {std::string(symbols.text(name.name)), symbols.spell(name.proto), method.flags});
  }
  return outline;
}

}  // namespace

struct Library::State {
  Status add_jar(Bytes bytes) {
    const package::Zip& jar = jars.emplace_back(TRY(package::Zip::open(bytes)));
    classes.reserve(classes.size() + jar.entries().size());
    bool has_code = false;
    for (const package::ZipEntry& entry : jar.entries()) {
      if (!entry.name.ends_with(kClassSuffix)) continue;
      classes.try_emplace(entry.name.substr(0, entry.name.size() - kClassSuffix.size()),
                          Source{&jar, &entry});
      has_code = true;
    }
    std::vector<dex::DexInput> inputs;
    for (std::string name = "classes.dex"; const package::ZipEntry* entry = jar.find(name);
         name = fmt::format("classes{}.dex", inputs.size() + 1)) {
      inputs.push_back({.name = name, .bytes = inflated.emplace_back(TRY(jar.read(*entry)))});
    }
    if (!inputs.empty()) return add_dex(inputs);
    if (has_code) return {};
    if (jar.find("classes.jar") != nullptr) {
      return Error::bad_input("this is an Android archive; give the classes.jar inside it");
    }
    return Error::bad_input(
        "it holds no class or DEX files; give a library such as the SDK's android.jar");
  }

  Status add_dex(std::span<const dex::DexInput> inputs) {
    std::vector<std::string> warnings;  // They are about code, which is not used.
    const dex::Program& program =
        programs.emplace_back(TRY(dex::read_program(inputs, serial_for, warnings)));
    for (const dex::DexFile& file : program.files) {
      for (const dex::Class& definition : file.classes) {
        classes.try_emplace(name_of(program.symbols.descriptor(definition.type)),
                            Source{.symbols = &program.symbols, .definition = &definition});
      }
    }
    return {};
  }

  std::optional<uint32_t> read(std::string_view descriptor, FieldFlags* fields) const {
    const auto found = classes.find(name_of(descriptor));
    if (found == classes.end()) return std::nullopt;
    const auto& [jar, entry, symbols, definition] = found->second;
    if (jar != nullptr) {
      const Result<Buffer> bytes = jar->read(*entry, kMaxClassFileBytes);
      return bytes ? read_class_file(*bytes, found->first, fields) : std::nullopt;
    }
    if (fields == nullptr) return definition->flags;
    for (const dex::Field& field : definition->fields) {
      const dex::FieldRef& name = symbols->field(field.id);
      fields->emplace(field_key(symbols->text(name.name), symbols->descriptor(name.type)),
                      field.flags);
    }
    return definition->flags;
  }

  // A job links several times, and each time asks about the same classes.
  template <class Known, class Read>
  const Known& recall(std::unordered_map<std::string, Known>& known, std::string_view descriptor,
                      Read read_now) {
    std::string name(descriptor);
    std::unique_lock lock(mutex);
    if (const auto found = known.find(name); found != known.end()) return found->second;
    lock.unlock();
    Known fresh = read_now();
    lock.lock();
    return known.try_emplace(std::move(name), std::move(fresh)).first->second;
  }

  std::mutex mutex;
  std::unordered_map<std::string, std::optional<uint32_t>> known_flags;
  std::unordered_map<std::string, FieldFlags> known_fields;

  std::deque<package::Zip> jars;
  std::deque<Buffer> inflated;
  std::deque<dex::Program> programs;
  std::unordered_map<std::string_view, Source> classes;  // By names such as `java/lang/Object`.
};

Library::Library() : state_(std::make_unique<State>()) {}
Library::Library(Library&&) noexcept = default;
Library::~Library() = default;

Status Library::add(std::string_view name, Bytes bytes) {
  if (!dex::has_dex_magic(bytes)) return state_->add_jar(bytes).within(name);
  const dex::DexInput input{.name = std::string(name), .bytes = bytes};
  return state_->add_dex({&input, 1});
}

bool Library::contains(std::string_view descriptor) const {
  return state_->classes.contains(name_of(descriptor));
}

std::optional<uint32_t> Library::class_flags(std::string_view descriptor) const {
  return state_->recall(state_->known_flags, descriptor,
                        [&] { return state_->read(descriptor, nullptr); });
}

const FieldFlags& Library::fields(std::string_view descriptor) const {
  return state_->recall(state_->known_fields, descriptor, [&] {
    FieldFlags fields;
    state_->read(descriptor, &fields);
    return fields;
  });
}

std::optional<ClassOutline> Library::outline(std::string_view descriptor) const {
  const auto found = state_->classes.find(name_of(descriptor));
  if (found == state_->classes.end()) return std::nullopt;
  const auto& [jar, entry, symbols, definition] = found->second;
  if (jar == nullptr) return outline_of(*definition, *symbols);
  const Result<Buffer> bytes = jar->read(*entry, kMaxClassFileBytes);
  return bytes ? read_class_outline(*bytes, found->first) : std::nullopt;
}

}  // namespace dexmill::library
