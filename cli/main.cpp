// The command line. CLI11 is slow to compile, so no other file includes it.
#include <malloc.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/commands.h"
#include "support/suggest.h"

namespace dexmill::cli {
namespace {

constexpr int kExitFailed = 1;
constexpr int kExitBadInput = 2;
constexpr int kExitOverBudget = 3;
constexpr int kExitInterrupted = 130;

void add_job_options(CLI::App& command, api::JobRequest& job) {
  for (const api::OptionSpec& spec : api::job_option_table()) {
    const std::string name(spec.name);
    std::string flag = "--" + name;
    std::ranges::replace(flag, '_', '-');
    if (spec.value_name.empty()) {
      command
          .add_flag_callback(
              flag, [&job, name] { job.texts[name] = {"true"}; }, std::string(spec.help))
          ->disable_flag_override();
      continue;
    }
    const auto take = [&job, &spec, name](const std::vector<std::string>& values) {
      for (const std::string& value : values) {
        if (spec.names_file(value)) {
          job.files[name].push_back({.name = value});
        } else {
          job.texts[name].push_back(value);
        }
      }
      return true;
    };
    command.add_option(flag, take, fmt::format("{}{}", spec.help, spec.repeats ? " Repeats." : ""))
        ->type_name(std::string(spec.value_name))
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
  command
      .add_option("--r8-outputs", job.r8_outputs,
                  "Gradle's build/outputs/mapping/release. Stands for --closed-world with the "
                  "rules, mapping and seeds there.")
      ->type_name("DIR")
      ->check(CLI::Validator(CLI::ExistingDirectory).description(""));
}

void add_job(CLI::App& command, api::JobRequest& job) {
  command.add_option("IN", job.input.name, "An APK, an AAB, a DEX file or a zip of DEX files.")
      ->type_name("")
      ->required();
  add_job_options(command, job);
}

void add_output(CLI::App& command, std::string& output) {
  command
      .add_option("-o,--output", output,
                  "Of the same kind as IN. OUT.mapping.txt and OUT.report.json go beside it.")
      ->type_name("OUT")
      ->required();
}

void add_count(CLI::App& command, const std::string& flag, unsigned& count,
               const std::string& help) {
  command.add_option(flag, count, help)->type_name("N")->check(CLI::Range(1, 1024).description(""));
}

// CLI11 would take an empty value, as from an unset variable, for an absent one.
CLI::Option* add_name(CLI::App& command, const std::string& flag, std::optional<std::string>& name,
                      const std::string& help) {
  return command.add_option_function<std::string>(
      flag, [&name](const std::string& value) { name = value; }, help);
}

template <class Bytes>
CLI::Option* add_size(CLI::App& command, const std::string& flag, Bytes& bytes,
                      const std::string& help) {
  return command.add_option(flag, bytes, help)
      ->type_name("SIZE")
      ->transform(CLI::AsSizeValue(false).description(""));
}

CLI::Option* add_cache_size(CLI::App& command, uint64_t& bytes) {
  const auto complain = [](const std::string& given) {
    return std::stoull(given) < 1 << 20 ? "give at least 1M, with its unit" : "";
  };
  return add_size(command, "--cache-size", bytes,
                  "Beyond this, what was used longest ago goes. Default: 4G.")
      ->check(complain);
}

void add_threads(CLI::App& command, unsigned& threads) {
  add_count(command, "--threads", threads, "Threads that optimize. Default: one for each core.");
}

void add_server(CLI::App& command, api::ServerAccess& server) {
  command.add_option("--server", server.url, "Where `dexmill serve` listens.")
      ->type_name("URL")
      ->envname("DEXMILL_SERVER")
      ->capture_default_str();
  command.add_option("--token", server.token, "Prefer the variable, which `ps` does not show.")
      ->type_name("TOKEN")
      ->envname("DEXMILL_TOKEN");
  command
      .add_option("--ca-file", server.ca_file,
                  "The certificates to trust for https. Default: the system's.")
      ->type_name("FILE")
      ->envname("DEXMILL_CA_FILE");
  command
      .add_option("--retry-for", server.retry_seconds,
                  "How long to keep trying while the server is down or busy.")
      ->type_name("SECONDS")
      ->check(CLI::Range(0, 86400).description(""))
      ->capture_default_str();
}

void add_json(CLI::App& command, bool& json) {
  command.add_flag("--json", json,
                   "Print the result as JSON, and nothing else on standard output.");
}

// One of api::kSubmissionFields.
CLI::Option* add_field(CLI::App& command, std::map<std::string, std::string>& fields,
                       const std::string& name, const std::string& type, const std::string& help) {
  const auto take = [&fields, name](const std::string& value) { fields[name] = value; };
  return command.add_option_function<std::string>("--" + name, take, help)->type_name(type);
}

void add_idempotency_key(CLI::App& command, std::string& key) {
  command
      .add_option("--idempotency-key", key,
                  "A later run with this key gets this run's result. Default: a new key.")
      ->type_name("KEY");
}

void add_budget(CLI::App& command, BudgetArguments& budget) {
  command
      .add_option("--budget", budget.limits,
                  "Exit with 3 over this size or growth: 12MB, +1%, methods.total=+500. Repeats.")
      ->type_name("LIMIT")
      ->allow_extra_args(false);
  add_name(command, "--base", budget.base, "The build from which growth counts.")
      ->type_name("BUILD");
  add_name(command, "--base-branch", budget.base_branch, "Or the latest build of this branch.")
      ->type_name("NAME");
}

CLI::App* add_submit(CLI::App& app, SubmitArguments& arguments) {
  CLI::App* command =
      app.add_subcommand("submit", "Send an app to a server, and fetch the result.");
  add_output(*command, arguments.output);
  add_server(*command, arguments.server);
  const auto add = std::bind_front(add_field, std::ref(*command), std::ref(arguments.fields));
  CLI::Option* name = add("app", "NAME", "The app whose history gets this build.");
  add("build", "ID", "This build's name. Default: the job's id.")->needs(name);
  add("commit", "HASH", "A label for the history.");
  add("branch", "NAME", "A label for the history.");
  add("variant", "NAME", "A label for the history.");
  add("priority", "interactive|batch", "Interactive, the default, overtakes batch.");
  add("deadline", "SECONDS", "Fail unless the job has finished this long after it was accepted.");
  add_idempotency_key(*command, arguments.idempotency_key);
  command
      ->add_option("--fallback", arguments.fallback,
                   "If the server is down: optimize here, or copy the input as it is.")
      ->type_name("local|copy")
      ->check(CLI::IsMember({"local", "copy"}).description(""));
  add_budget(*command, arguments.budget);
  add_json(*command, arguments.json);
  add_job(*command, arguments.job);
  return command;
}

CLI::App* add_batch(CLI::App& app, BatchArguments& arguments) {
  CLI::App* command =
      app.add_subcommand("batch", "Have a server optimize many apps, as a nightly run.");
  command->add_option("FILE", arguments.file, "CSV with a header such as app,input,build.")
      ->type_name("");
  command->add_flag("--all-apps", arguments.all_apps,
                    "In place of FILE: the latest stored input of every app.");
  add_server(*command, arguments.server);
  add_field(*command, arguments.fields, "build", "ID", "The name of each build that has none.");
  add_field(*command, arguments.fields, "deadline", "SECONDS",
            "Fail what has not finished by then.");
  add_idempotency_key(*command, arguments.idempotency_key);
  add_json(*command, arguments.json);
  add_job_options(*command, arguments.options);
  return command;
}

// CLI11 applies a variable to every command, also those that were not typed. If they shared their
// arguments, it would overwrite a flag.
struct TokenCommands {
  TokenArguments creating;
  TokenArguments listing;
  TokenArguments revoking;
};

void add_token_commands(CLI::App& app, TokenCommands& all, Status& status) {
  CLI::App* token = app.add_subcommand("token", "Make, list and revoke the tokens of teams.");
  token->require_subcommand(1);
  const auto add = [&](const std::string& name, const std::string& help,
                       Status (*run)(const TokenArguments&), TokenArguments& arguments) {
    CLI::App* command = token->add_subcommand(name, help);
    command
        ->add_option("--data", arguments.data,
                     "The server's folder. Without it, ask --server with an admin's token.")
        ->type_name("DIR");
    command->add_option("--team", arguments.team, "With --data: whose tokens.")->type_name("NAME");
    add_server(*command, arguments.server);
    add_json(*command, arguments.json);
    command->callback([&arguments, &status, run] { status = run(arguments); });
    return command;
  };
  CLI::App* command =
      add("create", "Print a new token. It cannot be shown again.", create_token, all.creating);
  command->add_option("--role", all.creating.role, "Each may do what those before it may.")
      ->type_name("read|submit|admin")
      ->capture_default_str();
  command->add_option("--note", all.creating.note, "What it is for.")->type_name("TEXT");
  add("list", "List the tokens, without their secrets.", list_tokens, all.listing);
  add("revoke", "End a token at once.", revoke_token, all.revoking)
      ->add_option("ID", all.revoking.id, "As listed. With --data, the token itself will do.")
      ->type_name("")
      ->required();
}

void add_server_limits(CLI::App& command, ServeArguments& arguments) {
  const auto add_limit = [&](const std::string& flag, const std::string& unit,
                             std::optional<unsigned>& limit, const std::string& help) {
    command.add_option(flag, limit, help)
        ->type_name(unit)
        ->check(CLI::Range(1, 1'000'000).description(""));
  };
  add_count(command, "--jobs", arguments.jobs,
            "Jobs that run at once in each lane. Default: half the cores, and at least 4.");
  add_size(command, "--memory", arguments.memory,
           "For the whole server, as 8G. Default: three quarters of the machine's.");
  add_limit("--queue", "N", arguments.queue, "Jobs of each priority that may wait. Default: 1000.");
  add_limit("--team-queue", "N", arguments.team_queue, "The same for one team. Default: no limit.");
  add_limit("--team-jobs-per-hour", "N", arguments.team_jobs_per_hour,
            "Each team's quota. Default: no limit.");
  add_limit("--job-timeout", "SECONDS", arguments.job_timeout_seconds,
            "How long a job may run. Default: 3600.");
  add_cache_size(command, arguments.cache_bytes);
  command.add_flag("--share-cache", arguments.share_cache, "Let teams reuse each other's work.");
  add_name(command, "--nightly", arguments.nightly,
           "Run every app's latest input each day at this time in UTC.")
      ->type_name("HH:MM");
  add_limit("--package-days", "N", arguments.package_days,
            "Keep inputs and artifacts this long after their last use. Default: 30.");
  add_size(command, "--package-space", arguments.package_bytes,
           "And at most this much. Default: 50G.");
  add_limit("--history-days", "N", arguments.history_days,
            "Remove older jobs with their history and mappings. Default: never.");
  command
      .add_option("--drain", arguments.drain_seconds, "How long running jobs get after SIGTERM.")
      ->type_name("SECONDS")
      ->capture_default_str();
}

void add_backup_commands(CLI::App& app, BackupArguments& arguments, Status& status) {
  CLI::App* command = app.add_subcommand("backup", "Copy a server's data, also while it runs.");
  command->add_option("--data", arguments.data, "The server's folder.")
      ->type_name("DIR")
      ->required();
  command->add_option("BACKUP", arguments.backup, "A new folder.")->type_name("")->required();
  command->add_flag("--without-packages", arguments.without_packages,
                    "Leave out inputs and artifacts, but not history or mappings.");
  command->callback([&] { status = backup(arguments); });

  command = app.add_subcommand("restore", "Check a backup, and make a server's data from it.");
  command->add_option("BACKUP", arguments.backup, "What `backup` made.")->type_name("")->required();
  command->add_option("--data", arguments.data, "A new folder.")->type_name("DIR")->required();
  command->callback([&] { status = restore(arguments); });
}

void add_limit(CLI::App& command, size_t& limit, const std::string& help) {
  command.add_option("--limit", limit, help)
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->capture_default_str();
}

CLI::App* add_history(CLI::App& app, HistoryArguments& arguments) {
  CLI::App* command = app.add_subcommand("history", "Show an app's metrics over its builds.");
  CLI::Option* name = add_name(*command, "--app", arguments.app, "Without it, list the apps.");
  name->type_name("NAME");
  const auto add = [&](const std::string& flag, auto& value, const char* type, const char* help) {
    command->add_option(flag, value, help)->type_name(type)->needs(name);
  };
  api::SeriesQuery& query = arguments.query;
  add("--metric", query.metrics, "NAME", "A number of the report, as dex_bytes.after. Repeats.");
  add("--branch", query.branch, "NAME", "Only builds with this label.");
  add("--variant", query.variant, "NAME", "Only builds with this label.");
  add("--since", query.since, "TIME", "As 2026-03-31 or 2026-03-31T18:30:00Z.");
  add("--until", query.until, "TIME", "The first time to leave out.");
  command->add_flag("--nightly", query.nightly, "The series of nightly runs.")->needs(name);
  add_limit(*command, query.limit, "How many builds, from the newest back.");
  add_json(*command, arguments.json);
  command->add_flag("--csv", arguments.csv, "Print CSV.")->needs(name)->excludes("--json");
  add_server(*command, arguments.server);
  return command;
}

CLI::App* add_diff(CLI::App& app, DiffArguments& arguments) {
  CLI::App* command = app.add_subcommand("diff", "Show which packages and classes of an app grew.");
  const auto add = [&](const std::string& flag, std::string& value, const char* type,
                       const char* help) {
    return command->add_option(flag, value, help)->type_name(type);
  };
  add("--app", arguments.app, "NAME", "The app.")->required();
  add("--head", arguments.head, "BUILD", "The newer build, or a job's id.")->required();
  add("--base", arguments.base.build, "BUILD", "The build or job to compare it with.");
  add("--base-branch", arguments.base.branch, "NAME", "Or the latest build of this branch.");
  add("--variant", arguments.variant, "NAME", "Compare the jobs with this label.");
  add_limit(*command, arguments.limit, "How many packages and classes, from the largest change.");
  add_json(*command, arguments.json);
  command->add_flag("--markdown", arguments.markdown, "Print Markdown, for a pull request.")
      ->excludes("--json");
  add_server(*command, arguments.server);
  return command;
}

CLI::App* add_retrace(CLI::App& app, RetraceArguments& arguments) {
  CLI::App* command =
      app.add_subcommand("retrace", "Turn stack traces back into those of the source.");
  command
      ->add_option("MAPPING", arguments.mapping,
                   "The OUT.mapping.txt of the build that ran. Left out with --app.")
      ->type_name("");
  command
      ->add_option("TRACE", arguments.trace, "As Java or logcat prints. Default: standard input.")
      ->type_name("");
  CLI::Option* name = add_name(*command, "--app", arguments.app, "Use a mapping on the server.");
  CLI::Option* build = add_name(*command, "--build", arguments.build, "The build that ran.");
  name->type_name("NAME")->needs(build);
  build->type_name("ID")->needs(name);
  command->add_option("--job", arguments.job, "Which of its jobs, if their mappings differ.")
      ->type_name("ID")
      ->needs(name);
  add_server(*command, arguments.server);
  return command;
}

// Says what `command` does not know among its arguments, or nothing if it knows them all.
std::string describe_unknown_argument(const CLI::App& command) {
  const std::vector<std::string> extras = command.remaining();
  if (extras.empty()) return "";
  const std::string typed = extras.front().substr(0, extras.front().find('='));
  std::vector<std::string> known;
  if (typed.starts_with('-')) {
    for (const CLI::Option* option : command.get_options()) known.push_back(option->get_name());
    return fmt::format("unknown option {}.{}", typed, did_you_mean(typed, known));
  }
  for (const CLI::App* other : command.get_subcommands({})) known.push_back(other->get_name());
  if (known.empty()) return fmt::format("unexpected argument \"{}\".", extras.front());
  return fmt::format("unknown command \"{}\".{}", typed, did_you_mean(typed, known));
}

int refuse_usage(const CLI::App& app, const CLI::ParseError& error) {
  const CLI::App* command = &app;
  std::string typed = app.get_name();
  while (!command->get_subcommands().empty()) {
    command = command->get_subcommands().front();
    typed += " " + command->get_name();
  }
  // An unknown argument is the cause even where CLI11 complains of a missing one.
  const std::string unknown = describe_unknown_argument(*command);
  fmt::print(stderr, "dexmill: {}\nSee `{} --help`.\n", unknown.empty() ? error.what() : unknown,
             typed);
  return kExitBadInput;
}

int exit_status(const Status& status) {
  if (status) return 0;
  fmt::print(stderr, "dexmill: {}\n", status.error().message);
  switch (status.error().kind) {
    case ErrorKind::kIo:
    case ErrorKind::kBusy:
    case ErrorKind::kUnavailable:
    case ErrorKind::kInternal: return kExitFailed;
    case ErrorKind::kOverBudget: return kExitOverBudget;
    case ErrorKind::kCancelled: return kExitInterrupted;
    default: return kExitBadInput;
  }
}

int run(int argc, char** argv) {
  CLI::App app("Makes Android apps smaller and faster.", "dexmill");
  app.set_version_flag("--version", "dexmill " DEXMILL_VERSION);
  app.require_subcommand(1);
  app.get_formatter()->column_width(32);
  Status status;

  OptimizeArguments optimizing;
  CLI::App* command = app.add_subcommand("optimize", "Optimize an app here, without a server.");
  add_output(*command, optimizing.output);
  add_job(*command, optimizing.job);
  command->add_option("--cache", optimizing.cache, "Reuse and keep work here. Default: no cache.")
      ->type_name("DIR");
  add_cache_size(*command, optimizing.cache_bytes)->needs("--cache");
  command->get_option("--verify-cache")->needs("--cache");
  add_threads(*command, optimizing.threads);
  command->callback([&] { status = optimize(std::move(optimizing)); });

  SubmitArguments submitting;
  add_submit(app, submitting)->callback([&] { status = submit(submitting); });

  BatchArguments batching;
  add_batch(app, batching)->callback([&] { status = batch(batching); });

  ServeArguments serving;
  command = app.add_subcommand("serve", "Run the server until SIGINT or SIGTERM.");
  command->add_option("--data", serving.data, "Where jobs, results, history and the cache live.")
      ->type_name("DIR")
      ->required();
  command
      ->add_option("--listen", serving.listen,
                   "Beyond the loopback only with tokens. Port 0 picks a free one.")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  CLI::Option* certificate =
      command->add_option("--tls-cert", serving.tls_certificate, "Serve https with this PEM chain.")
          ->type_name("FILE");
  certificate->needs(command->add_option("--tls-key", serving.tls_key, "The certificate's key.")
                         ->type_name("FILE")
                         ->needs(certificate));
  command
      ->add_flag("--plain-http", serving.plain_http,
                 "Listen beyond the loopback without TLS, as a proxy in front does it.")
      ->excludes(certificate);
  add_threads(*command, serving.threads);
  add_server_limits(*command, serving);
  command->callback([&] { status = serve(serving); });

  command = app.add_subcommand(kIsolatedJobCommand)->group("");  // Not in the help.
  command->add_option("--threads", serving.threads);
  command->callback([&] { status = run_isolated_job(serving.threads); });

  BackupArguments backups;
  add_backup_commands(app, backups, status);

  TokenCommands tokens;
  add_token_commands(app, tokens, status);

  ExplainArguments explaining;
  command = app.add_subcommand("explain", "Show a method before and after each pass.");
  add_job(*command, explaining.job);
  command
      ->add_option("METHOD", explaining.pattern,
                   "As com.app.Cart.total or 'Lcom/app/Cart;.total:(I)V'. `*` stands for any text.")
      ->type_name("")
      ->required();
  command->callback([&] { status = explain(std::move(explaining)); });

  command = app.add_subcommand("why", "Show what keeps a class, field or method in the app.");
  add_job(*command, explaining.job);
  command
      ->add_option("SYMBOL", explaining.pattern,
                   "As com.app.Cart or com.app.Cart.total. `*` stands for any text.")
      ->type_name("")
      ->required();
  command->callback([&] { status = why(std::move(explaining)); });

  HistoryArguments listing;
  add_history(app, listing)->callback([&] { status = history(listing); });

  DiffArguments comparing;
  add_diff(app, comparing)->callback([&] { status = diff(comparing); });

  RetraceArguments retracing;
  add_retrace(app, retracing)->callback([&] { status = retrace(retracing); });

  BisectArguments bisecting;
  command = app.add_subcommand("bisect", "Find the method and the pass that break an app.");
  add_job(*command, bisecting.job);
  command
      ->add_option("COMMAND", bisecting.command,
                   "After `--`. Exits with 0 if the unsigned package at {} works. Without {}, that "
                   "is its last argument.")
      ->type_name("")
      ->required();
  add_threads(*command, bisecting.threads);
  command->callback([&] { status = bisect(std::move(bisecting)); });

  command = app.add_subcommand("passes", "List the passes, with their options and metrics.");
  command->callback([&] { status = list_passes(); });

  if (argc == 1) {
    fmt::print(stderr, "{}", app.help());
    return kExitBadInput;
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    return refuse_usage(app, error);
  }
  return exit_status(status);
}

}  // namespace
}  // namespace dexmill::cli

int main(int argc, char** argv) {
  // A stage's tables go back to the system when it ends. Left to itself, glibc would soon keep them
  // for the thread that freed them, and a job's peak would be a sixth higher.
  mallopt(M_MMAP_THRESHOLD, 64 << 10);
  try {
    return dexmill::cli::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "dexmill: %s\n", error.what());
    return dexmill::cli::kExitFailed;
  }
}
