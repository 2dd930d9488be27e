#include "passes/config/plan.h"

#include <algorithm>
#include <map>
#include <set>

#include "formats/config/forest.h"
#include "passes/config/redex_table.h"
#include "support/suggest.h"

namespace dexmill::passes {
namespace {

using config::ListedPass;
using config::Setting;
using config::Value;
using Values = std::map<std::string, Value>;

constexpr std::string_view kAllocatorPass = "reg-alloc";
// Any further from a name of ours, and it is taken for one of Redex's many others.
constexpr size_t kNearMiss = 2;

template <class Item>
const Item* find_named(std::span<const Item> items, std::string_view name) {
  const auto found = std::ranges::find(items, name, &Item::name);
  return found == items.end() ? nullptr : &*found;
}

template <class To, class From>
To convert(const From& value) {
  if (const bool* flag = std::get_if<bool>(&value)) return *flag;
  if (const int64_t* number = std::get_if<int64_t>(&value)) return *number;
  if (const double* number = std::get_if<double>(&value)) return *number;
  return std::get<std::string>(value);
}

// The setting's value, which must be of the type of `like`.
Result<Value> typed(const Setting& setting, const Value& like) {
  if (std::holds_alternative<bool>(like)) {
    if (const std::optional<bool> flag = config::as_flag(setting.value)) return Value(*flag);
  } else if (setting.value.index() == like.index()) {
    return setting.value;
  } else if (std::holds_alternative<double>(like) &&
             std::holds_alternative<int64_t>(setting.value)) {
    return Value(double(std::get<int64_t>(setting.value)));
  }
  constexpr std::string_view kTypes[] = {"",         "true or false",     "a whole number",
                                         "a string", "a list of strings", "a number"};
  return Error::bad_input("{}: \"{}\" must be {}", setting.place, setting.key,
                          kTypes[like.index()]);
}

// As in FinalInlinePassV2, which is a pass of its own.
bool has_version(std::string_view name) {
  return name.size() > 2 && name[name.size() - 2] == 'V' && name.back() >= '0' &&
         name.back() <= '9';
}

class Planner {
 public:
  Planner(const config::Config& config, const ReadNamedFile& read_file,
          std::span<const PassInfo> own, std::span<const PassRequest> shrink)
      : config_(config), read_file_(read_file), own_(own), shrink_(shrink) {
    for (const RedexPass& pass : redex_passes()) pass_names_.push_back(pass.name);
    for (const PassInfo& pass : own) pass_names_.push_back(pass.name);
    if (const PassRequest* allocator = find_named(shrink, kAllocatorPass)) allocator_ = *allocator;
  }

  Result<Plan> run() {
    for (const Setting& setting : config_.settings) TRY(read_top_key(setting));
    plan_.profile_files = TRY(config_.profile_files());
    TRY(add_own(allocator_, allocator_.name));
    for (const ListedPass& pass : config_.passes) TRY(add(pass));
    TRY(read_inliner());
    if (find_named(own_, kAllocatorPass) != nullptr) plan_.passes.push_back(allocator_);
    return std::move(plan_);
  }

 private:
  void warn(std::string warning) {
    if (warned_.insert(warning).second) plan_.warnings.push_back(std::move(warning));
  }

  void warn_of_no_effect(std::string_view label, std::string_view option) {
    warn(fmt::format("{}.{} has no effect in dexmill", label, option));
  }

  Status read_top_key(const Setting& setting) {
    if (const GlobalOption* option = find_named(global_options(), setting.key)) {
      return read_global(setting, *option);
    }
    if (setting.key == "min_sdk_override") warn("min_sdk_override is ignored; use --min-sdk");
    if (setting.key == "create_init_class_insns" && config::as_flag(setting.value) == false) {
      warn("create_init_class_insns is ignored; class initializers with effects always run");
    }
    if (std::ranges::count(config_.passes, setting.key, &ListedPass::label) != 0 ||
        config_.is_disabled(setting.key) || has_version(setting.key)) {
      return {};
    }
    // Redex has many keys that mean nothing here, so only a near miss of one of ours is an error.
    std::vector<std::string> known{"redex", "pass_manager", "inliner"};
    for (const GlobalOption& option : global_options()) known.emplace_back(option.name);
    if (setting.is_object) known.insert(known.end(), pass_names_.begin(), pass_names_.end());
    const std::string name = setting.key.substr(0, setting.key.find('#'));
    const std::optional<std::string> meant = nearest_name(name, known, kNearMiss);
    if (meant && *meant != name) {
      return Error::bad_input("{}: there is no key \"{}\".{}", setting.place, name,
                              did_you_mean(name, known));
    }
    if (find_named(redex_passes(), name) != nullptr || (name != setting.key && meant)) {
      warn(fmt::format("the options of {} have no effect, since \"passes\" does not list it",
                       setting.key));
    }
    return {};
  }

  Status read_global(const Setting& setting, const GlobalOption& option) {
    std::vector<std::string>& list = plan_.facts.*option.list;
    list = std::get<std::vector<std::string>>(TRY(typed(setting, list)));
    for (const std::string& entry : list) {
      // One in Java's spelling would match nothing, and leave unprotected what it was to protect.
      const bool is_method = option.example.find(";.") != std::string_view::npos;
      const bool has_form = entry.starts_with('L') &&
                            (entry.find('.') != std::string::npos) == is_method &&
                            (!option.example.ends_with(';') || entry.ends_with(';'));
      if (option.example.starts_with('L') && !has_form) {
        return Error::bad_input("{}: in \"{}\", write \"{}\" in the form \"{}\"", setting.place,
                                setting.key, entry, option.example);
      }
    }
    return {};
  }

  // The options that are given under `label`, checked against `defaults`. With `is_open`, a key
  // that is like none of those may be one that some version of Redex had.
  Result<Values> read_options(const std::string& label, Values defaults, bool is_open = false) {
    const Setting* section = config::find(config_.settings, label);
    if (section != nullptr && !section->is_object) {
      return Error::bad_input("{}: the options of {} must be an object", section->place, label);
    }
    defaults["disabled"] = false;
    Values given;
    for (const Setting& setting : config_.options(label)) {
      const auto like = defaults.find(setting.key);
      if (like == defaults.end()) {
        std::vector<std::string> known;
        for (const auto& [name, value] : defaults) known.push_back(name);
        if (is_open && !nearest_name(setting.key, known)) {
          warn_of_no_effect(label, setting.key);
          continue;
        }
        return Error::bad_input(
            "{}: {} has no option \"{}\".{} `dexmill passes` lists the options.", setting.place,
            label, setting.key, did_you_mean(setting.key, known));
      }
      given[setting.key] = TRY(typed(setting, like->second));
    }
    given.erase("disabled");
    return given;
  }

  Status add(const ListedPass& pass) {
    if (pass.name == config::kBlockProfilesPass) return {};
    if (const RedexPass* redex = find_named(redex_passes(), pass.name))
      return add_redex(pass, *redex);
    if (pass.name == kAllocatorPass) return add_own(allocator_, pass.label);
    if (find_named(own_, pass.name) != nullptr) return add_own({pass.name}, pass.label);

    std::optional<std::string> meant = nearest_name(pass.name, pass_names_, kNearMiss);
    if (!meant) meant = nearest_name(pass.name + "Pass", pass_names_, 0);
    const bool may_be_redexs = !pass.name.empty() && pass.name[0] >= 'A' && pass.name[0] <= 'Z';
    if (may_be_redexs && (!meant || has_version(pass.name))) {
      warn(fmt::format("skipped {}, which dexmill does not have", pass.name));
      return {};
    }
    return Error::bad_input("{}: there is no pass \"{}\".{} `dexmill passes` lists them.",
                            pass.place, pass.name,
                            did_you_mean(meant.value_or(pass.name), pass_names_));
  }

  // The allocator always runs once, last, so its request only gathers options.
  Status add_own(PassRequest request, const std::string& label) {
    const PassInfo* info = find_named(own_, request.name);
    if (info == nullptr) return {};
    Values defaults;
    for (const OptionInfo& option : info->options)
      defaults[option.name] = convert<Value>(option.default_value);
    const Values given = TRY(read_options(label, std::move(defaults)));
    for (const auto& [name, value] : given) request.options[name] = convert<OptionValue>(value);
    if (request.name == kAllocatorPass) {
      allocator_ = std::move(request);
    } else if (!config_.is_disabled(label)) {
      plan_.passes.push_back(std::move(request));
    }
    return {};
  }

  Status add_redex(const ListedPass& listed, const RedexPass& pass) {
    Values values;
    for (const RedexOption& option : pass.options) values[option.name] = option.default_value;
    const PassInfo* heir = find_named(own_, pass.gives_options_to);
    if (heir != nullptr) {
      for (const OptionInfo& option : heir->options) {
        values.try_emplace(option.name, convert<Value>(option.default_value));
      }
    }
    const Values given = TRY(read_options(listed.label, values, pass.name != kShrinkerPass));
    std::set<std::string> off{std::string(kAllocatorPass)};
    for (const RedexOption& option : pass.options) {
      const auto value = given.find(option.name);
      if (value == given.end() || value->second == option.default_value) continue;
      values[option.name] = value->second;
      if (option.help.empty()) warn_of_no_effect(listed.label, option.name);
      off.insert(option.switches.begin(), option.switches.end());
    }

    for (const std::string& name : pass.runs) {
      PassRequest request{name};
      if (heir != nullptr && name == heir->name) {
        for (const OptionInfo& option : heir->options) {
          const Values& source = given.contains(option.name) ? given : values;
          request.options[option.name] = convert<OptionValue>(source.at(option.name));
        }
      }
      if (pass.name == kPerfInlinePass) TRY(add_hot_inliner(listed, request));
      TRY(add_own(std::move(request), name));
    }
    if (!pass.allocator.empty()) choose_allocator(pass.allocator);
    if (pass.name != kShrinkerPass) return {};
    for (const PassRequest& request : shrink_) {
      if (!off.contains(request.name)) TRY(add_own(request, request.name));
    }
    return apply_shrinker_options(listed, values);
  }

  Status add_hot_inliner(const ListedPass& listed, PassRequest& request) {
    for (const Setting* file : config_.inliner_files(listed)) {
      const char* option = file->key == "caller_list_file" ? "caller_list" : "forest";
      request.options[option] = TRY(read_file_(std::get<std::string>(file->value)));
    }
    const bool has_inliner = std::ranges::any_of(config_.passes, [](const ListedPass& pass) {
      return pass.name == "inline" || pass.name == "MethodInlinePass";
    });
    return has_inliner ? Status() : add_own({"inline", {{"for_size", false}}}, "inline");
  }

  // What only tunes Redex's own inliner is accepted in silence, as nearly every file has some.
  Status read_inliner() {
    InlinerOptions& inliner = plan_.inliner;
    inliner.throws = std::ranges::none_of(config_.passes, [](const ListedPass& pass) {
      return pass.name == kPerfInlinePass || pass.name == "MethodInlinePass";
    });
    const std::map<std::string, std::vector<std::string>*> lists = {
        {"blocklist", &inliner.blocklist},
        {"caller_blocklist", &inliner.caller_blocklist},
        {"no_inline_annos", &inliner.no_inline_annos},
        {"no_inline_blocklist", &inliner.no_inline_blocklist}};
    std::vector<std::string> known{"throws"};
    for (const auto& [name, list] : lists) known.push_back(name);
    for (const Setting& setting : config_.options("inliner")) {
      if (const auto list = lists.find(setting.key); list != lists.end()) {
        *list->second = std::get<std::vector<std::string>>(TRY(typed(setting, *list->second)));
      } else if (setting.key == "throws") {
        inliner.throws = std::get<bool>(TRY(typed(setting, true)));
      } else if (nearest_name(setting.key, known, kNearMiss)) {
        return Error::bad_input("{}: inliner has no option \"{}\".{}", setting.place, setting.key,
                                did_you_mean(setting.key, known));
      }
    }
    return {};
  }

  // The last choice counts, as the last allocation does in Redex.
  void choose_allocator(const std::string& allocator) {
    allocator_.options["allocator"] = allocator;
    allocator_.options.erase("forest");
  }

  Status apply_shrinker_options(const ListedPass& listed, const Values& values) {
    const auto is_on = [&](const char* name) { return std::get<bool>(values.at(name)); };
    // Facts are found once for the whole job.
    plan_.facts.compute_pure_methods &= is_on("compute_pure_methods");
    plan_.facts.analyze_constructors |= is_on("analyze_constructors");
    if (is_on("run_fast_reg_alloc")) choose_allocator("fast");
    if (is_on("run_reg_alloc")) choose_allocator("thorough");

    const auto& path = std::get<std::string>(values.at("reg_alloc_random_forest"));
    if (config_.forest_file(listed) != nullptr) {
      std::string text = TRY(read_file_(path));
      TRY(config::Forest::parse(text, config::kAllocatorFeatures).within(path));
      allocator_.options["forest"] = std::move(text);
    } else if (!path.empty() && !is_on("run_reg_alloc")) {
      warn(fmt::format("{}.reg_alloc_random_forest has no effect without run_reg_alloc",
                       listed.label));
    }
    return {};
  }

  const config::Config& config_;
  const ReadNamedFile& read_file_;
  std::span<const PassInfo> own_;
  std::span<const PassRequest> shrink_;
  std::vector<std::string> pass_names_;
  PassRequest allocator_{std::string(kAllocatorPass)};
  std::set<std::string> warned_;
  Plan plan_;
};

}  // namespace

Result<Plan> plan_from_config(std::string_view text, const ReadNamedFile& read_file,
                              const std::vector<PassInfo>& own,
                              const std::vector<PassRequest>& shrink,
                              const std::vector<PassRequest>& preset) {
  const config::Config config = TRY(config::parse_config(text));
  return Planner(config, read_file, own, config.has_list || preset.empty() ? shrink : preset).run();
}

}  // namespace dexmill::passes
