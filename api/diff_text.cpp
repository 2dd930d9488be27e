#include "api/diff_text.h"

#include <algorithm>

#include "api/escapes.h"
#include "api/metrics.h"
#include "api/table.h"

namespace dexmill::api {
namespace {

using Escape = std::string (*)(std::string_view name);
constexpr Table::Align kRight = Table::Align::kRight;

constexpr std::string_view kMinifiedNote =
    "A build was minified and came without its mapping, so its names are not the original ones "
    "and may not match the other's.";

std::string headline(const Diff& diff, Escape escape) {
  const auto dex = std::ranges::find(diff.metrics, kDexBytes, &MetricChange::name);
  const Change bytes = dex == diff.metrics.end() ? Change() : dex->change;
  const std::string verdict =
      bytes.growth() == 0
          ? "the DEX is as large as before"
          : fmt::format("the DEX {} by {} bytes ({})", bytes.growth() > 0 ? "grew" : "shrank",
                        format_number(std::abs(bytes.growth())),
                        format_percent(bytes.growth(), bytes.base));
  return fmt::format("{} {} against {}: {}", escape(diff.app), escape(diff.head.build),
                     escape(diff.base.build), verdict);
}

Table metric_table(const Diff& diff, Escape escape) {
  Table table{{{"Metric"}, {"Base", kRight}, {"Head", kRight}, {"Change", kRight}, {"%", kRight}}};
  for (const auto& [name, change] : diff.metrics) {
    table.rows.push_back({escape(name), format_number(change.base), format_number(change.head),
                          format_change(change.growth()),
                          format_percent(change.growth(), change.base)});
  }
  return table;
}

// Names come last, since some are very long.
Table size_table(const std::string& kind, const SizeChanges& changes, Escape escape) {
  Table table{{{"Bytes", kRight}, {"Methods", kRight}, {"Base", kRight}, {"Head", kRight}, {kind}}};
  const auto size = [](int64_t bytes) { return bytes == 0 ? "-" : format_number(bytes); };
  for (const SizeChange& row : changes.largest) {
    table.rows.push_back({format_change(row.bytes.growth()), format_change(row.methods.growth()),
                          size(row.bytes.base), size(row.bytes.head),
                          row.name.empty() ? "(no package)" : escape(row.name)});
  }
  return table;
}

std::string caption(std::string_view kinds, const SizeChanges& changes) {
  std::string count = fmt::format("{} that changed: {}", kinds, format_number(changes.count));
  if (changes.largest.size() == changes.count) return count;
  return fmt::format("{} (the {} largest changes)", count, changes.largest.size());
}

}  // namespace

std::string diff_to_plain_text(const Diff& diff) {
  std::string text = fmt::format("{}\n\n{}", headline(diff, printable),
                                 metric_table(diff, printable).to_plain_text());
  if (diff.classes.count == 0) return text + "\nNo class changed its size.\n";
  if (!diff.original_names) text += fmt::format("\n{}\n", kMinifiedNote);
  if (diff.packages.count != 0) {
    text += fmt::format("\n{}\n{}", caption("Packages", diff.packages),
                        size_table("Package", diff.packages, printable).to_plain_text());
  }
  return text + fmt::format("\n{}\n{}", caption("Classes", diff.classes),
                            size_table("Class", diff.classes, printable).to_plain_text());
}

std::string diff_to_markdown(const Diff& diff) {
  std::string text = fmt::format("### {}\n\n{}", headline(diff, markdown_code),
                                 metric_table(diff, markdown_code).to_markdown());
  if (diff.classes.count == 0) return text + "\nNo class changed its size.\n";
  if (!diff.original_names) text += fmt::format("\n> {}\n", kMinifiedNote);
  if (diff.packages.count != 0) {
    text += fmt::format("\n{}\n\n{}", caption("Packages", diff.packages),
                        size_table("Package", diff.packages, markdown_code).to_markdown());
  }
  return text + fmt::format("\n<details><summary>{}</summary>\n\n{}\n</details>\n",
                            caption("Classes", diff.classes),
                            size_table("Class", diff.classes, markdown_code).to_markdown());
}

}  // namespace dexmill::api
