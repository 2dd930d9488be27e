#include "formats/resources/texts.h"

#include <algorithm>

#include "formats/resources/compiled.h"

namespace dexmill::resources {
namespace {

using package::Kind;

constexpr std::string_view kServices = "META-INF/services/";
constexpr std::string_view kBinaryXmlMagic("\3\0\x08\0", 4);
constexpr uint64_t kMaxNamelessXmlBytes = 1 << 20;

enum class Format : uint8_t { kNone, kServices, kManifest, kTable, kXml, kPerhapsXml };

// What follows the module's folder, in a bundle.
std::string_view path_of(const package::ZipEntry& entry, Kind kind) {
  if (kind != Kind::kBundle) return entry.name;
  const std::string_view path = entry.name.substr(entry.name.find('/') + 1);
  return path.substr(path.starts_with("root/") ? path.find('/') + 1 : 0);
}

Format format_of(const package::ZipEntry& entry, Kind kind) {
  const std::string_view path = path_of(entry, kind);
  if (entry.is_directory() || entry.size == 0) return Format::kNone;
  if (path.starts_with(kServices)) return Format::kServices;
  if (kind == Kind::kApk || kind == Kind::kBundle) {
    const bool is_apk = kind == Kind::kApk;
    if (path == (is_apk ? "resources.arsc" : "resources.pb")) return Format::kTable;
    if (path == (is_apk ? "AndroidManifest.xml" : "manifest/AndroidManifest.xml")) {
      return Format::kManifest;
    }
  }
  if (path.ends_with(".xml")) return Format::kXml;
  // Obfuscators of resources rename their folder, and some drop their extensions.
  const bool may_be_resource = kind == Kind::kApk && !path.starts_with("assets/") &&
                               path.find('.') == std::string_view::npos;
  return may_be_resource && entry.size <= kMaxNamelessXmlBytes ? Format::kPerhapsXml
                                                               : Format::kNone;
}

void read_services(std::string_view service, std::string_view text, const OnText& on_text) {
  on_text(Role::kService, service);
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    on_text(Role::kService, line.substr(0, line.find('#')));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
}

}  // namespace

std::vector<const package::ZipEntry*> files_that_may_name_code(const package::Package& package) {
  std::vector<const package::ZipEntry*> files;
  for (const package::ZipEntry& entry : package.zip().entries()) {
    if (format_of(entry, package.kind()) != Format::kNone) files.push_back(&entry);
  }
  return files;
}

Result<bool> read_texts(const package::Package& package, const package::ZipEntry& file,
                        const OnText& on_text) {
  const Buffer bytes = TRY(package.zip().read(file));
  std::string_view text = as_text(bytes);
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  const bool is_bundle = package.kind() == Kind::kBundle;
  const std::string_view path = path_of(file, package.kind());
  const Format format = format_of(file, package.kind());
  bool is_sound = true;
  if (format == Format::kServices) {
    read_services(path.substr(kServices.size()), text, on_text);
    return true;
  }
  if (format == Format::kTable) {
    is_sound = (is_bundle ? read_proto_table : read_binary_table)(bytes, on_text);
  } else if (is_bundle && (format == Format::kManifest ||
                           (path.starts_with("res/") && !path.starts_with("res/raw")))) {
    is_sound = read_proto_xml(bytes, on_text);
  } else if (format == Format::kManifest || text.starts_with(kBinaryXmlMagic)) {
    is_sound = read_binary_xml(bytes, on_text);
  } else if (format == Format::kXml) {
    on_text(Role::kText, text);  // Such as a logger's configuration among the assets.
  }
  if (!is_sound) on_text(Role::kText, text);
  return is_sound;
}

}  // namespace dexmill::resources
