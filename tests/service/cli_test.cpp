// The command line, through the real binary.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "api/job_request.h"
#include "passes/pipeline.h"
#include "storage/digest.h"
#include "tests/fixtures/smali.h"
#include "tests/service/harness.h"

namespace dexmill::harness {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::MatchesRegex;
using testing::StartsWith;
using Words = std::vector<std::string>;

// A pseudo-terminal that holds up whoever writes to it, until `resume`.
class PausedTerminal {
 public:
  PausedTerminal() {
    unlockpt(master_);
    slave_ = open(path().c_str(), O_RDWR | O_NOCTTY | O_CLOEXEC);
    tcflow(slave_, TCOOFF);
  }
  ~PausedTerminal() {
    close(slave_);
    close(master_);
  }

  fs::path path() const { return ptsname(master_); }
  void resume() const { tcflow(slave_, TCOON); }
  std::string read_some() const {
    std::array<char, 4096> text{};
    return {text.data(), static_cast<size_t>(std::max(read(master_, text.data(), 4096), 0L))};
  }

 private:
  int master_ = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
  int slave_ = -1;
};

class Cli : public testing::Test {
 protected:
  Cli() { write_text(work / "in.dex", dex); }

  Process start(Words arguments, const fs::path& terminal = {}) const {
    arguments.insert(arguments.begin(), DEXMILL_BINARY);
    return {arguments, work.path(), terminal};
  }
  Outcome dexmill(const Words& arguments) const { return start(arguments).wait(); }

  void expect_success(const Words& arguments) const {
    const Outcome outcome = dexmill(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
  }
  void expect_refusal(const Words& arguments, const std::string& message, int status = 2) const {
    const Words before = names_in(work.path());
    const Outcome outcome = dexmill(arguments);
    EXPECT_EQ(outcome.status, status) << message;
    EXPECT_THAT(outcome.err, AllOf(StartsWith("dexmill: "), HasSubstr(message)));
    EXPECT_EQ(names_in(work.path()), before);
  }

  Words serve() const { return {"serve", "--data", data.path(), "--listen", "127.0.0.1:0"}; }
  static Endpoint endpoint_of(const Process& server) {
    wait_until([&] { return server.out().ends_with('\n'); });
    const std::string line = server.out();
    EXPECT_THAT(line, StartsWith("dexmill listening on http://127.0.0.1:"));
    return {static_cast<uint16_t>(std::stoi(line.substr(line.rfind(':') + 1)))};
  }

  const std::string dex = sample_dex();
  Folder work;
  Folder data;
};

TEST_F(Cli, OptimizeWritesThreeFilesAndSaysWhatItSaved) {
  const Outcome outcome = dexmill({"optimize", "in.dex", "-o", "out.dex"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(names_in(work.path()),
              ElementsAre("in.dex", "out.dex", "out.dex.mapping.txt", "out.dex.report.json"));
  const size_t after = read_text(work / "out.dex").size();
  EXPECT_THAT(outcome.out, AllOf(HasSubstr(fmt::format("{} -> {} bytes ({} saved", dex.size(),
                                                       after, dex.size() - after)),
                                 HasSubstr("out.dex.report.json")));
  EXPECT_EQ(json_at(read_text(work / "out.dex.report.json"), "/dex_bytes/after"),
            std::to_string(after));
  EXPECT_EQ(fs::status(work / "out.dex").permissions(), fs::status(work / "in.dex").permissions());
}

TEST_F(Cli, OutMayBeInOrALink) {
  expect_success({"optimize", "in.dex", "-o", "out.dex"});
  fs::create_symlink("in.dex", work / "link.dex");
  expect_success({"optimize", "--threads", "1", "in.dex", "-o", "link.dex"});
  EXPECT_TRUE(fs::is_symlink(work / "link.dex"));
  EXPECT_EQ(read_text(work / "in.dex"), read_text(work / "out.dex"));
}

TEST_F(Cli, OptionsReachTheJob) {
  const auto report = [&](Words options) {
    options.insert(options.begin(), "optimize");
    options.insert(options.end(), {"in.dex", "-o", "out.dex"});
    expect_success(options);
    return read_text(work / "out.dex.report.json");
  };
  EXPECT_EQ(json_at(report({"--min-sdk=30"}), "/min_sdk"), "30");
  EXPECT_EQ(json_at(report({"--preset", "none"}), "/methods/rewritten"), "0");
  EXPECT_EQ(json_at(report({"--exclude", "LSample;*", "--exclude", "LB;*"}), "/methods/left_alone"),
            "1");
  EXPECT_EQ(json_at(report({"--cache", data.path()}), "/cache/hits"), "0");
  EXPECT_EQ(json_at(report({"--cache", data.path()}), "/cache/hits"), "1");
  expect_refusal({"optimize", "in.dex", "-o", "o", "--verify-cache", "100"}, "requires --cache");
  expect_refusal({"optimize", "in.dex", "-o", "o", "--cache-size", "1G"}, "requires --cache");
}

TEST_F(Cli, BadInputNamesTheFileAndLeavesAnOlderOutputAlone) {
  write_text(work / "out.dex", "older");
  write_text(work / "empty.apk", "");
  write_text(work / "text.apk", "plain text");
  write_text(work / "cut.dex", dex.substr(0, dex.size() - 20));
  fs::create_directory(work / "folder");
  for (const std::string name : {"empty.apk", "text.apk", "cut.dex", "folder", "absent.apk"}) {
    expect_refusal({"optimize", name, "-o", "out.dex"}, name + ": ");
  }
  expect_refusal({"optimize", "in.dex", "-o", "out.dex", "--lib", "absent.jar"}, "absent.jar: No");
  expect_refusal({"optimize", "in.dex", "-o", "out.dex", "--config", "text.apk"}, "text.apk: ");
  EXPECT_EQ(read_text(work / "out.dex"), "older");
}

TEST_F(Cli, AnOutputThatCannotBeWrittenIsRefused) {
  ASSERT_EQ(mkfifo((work / "pipe").c_str(), 0600), 0);
  fs::create_directory(work / "out.dex.report.json");
  expect_refusal({"optimize", "in.dex", "-o", "pipe"}, "pipe: this is a folder or a device");
  expect_refusal({"optimize", "in.dex", "-o", "new/"}, "new/: this is a folder");
  expect_refusal({"optimize", "in.dex", "-o", "out.dex"}, "out.dex.report.json: this is a folder");
  expect_refusal({"optimize", "in.dex", "-o", "absent/out.dex"}, "No such file or directory");
}

TEST_F(Cli, MistakesInUsageSuggestTheRemedy) {
  expect_refusal({"optimise", "in.dex", "-o", "o"}, "Did you mean \"optimize\"?");
  expect_refusal({"optimize", "--presets", "none", "in.dex"}, "Did you mean \"--preset\"?");
  expect_refusal({"optimize", "in.dex", "-o", "o", "--min_sdk=21"}, "Did you mean \"--min-sdk\"?");
  expect_refusal({"optimize", "in.dex", "-o", "o", "--preset", "shrnk"}, "\"shrink\"?");
  expect_refusal({"optimize", "in.dex", "-o", "o", "--preset=none", "--preset=none"}, "2 times");
  expect_refusal({"optimize", "in.dex", "-o", "o", "--skip-pass", "nothing"}, "nothing");
  expect_refusal({"optimize", "in.dex", "-o", "o", "--threads", "0"}, "--threads");
  expect_refusal({"optimize", "in.dex", "more.dex", "-o", "o"}, "unexpected argument \"more.dex\"");
  expect_refusal({"optimize", "in.dex"}, "--output is required");
  expect_refusal({"submit", "in.dex", "-o", "o", "--server", "ftp://localhost"}, "not a URL like");
  expect_refusal({"submit", "in.dex", "-o", "o", "--build", "1"}, "--app");
  expect_refusal({"submit", "in.dex", "-o", "o", "--server", "ftp://localhost", "--app", ""},
                 "--app has 0 bytes");
}

TEST_F(Cli, RetraceReadsAFileOrAPipe) {
  write_text(work / "mapping.txt",
             "shop.Cart -> a.b:\n"
             "    1:1:int price():40:40 -> c\n"
             "    1:1:int total():12 -> c\n"
             "shop.SoldOut -> a.d:\n");
  write_text(work / "java.txt", "a.d: no more\n\tat a.b.c(SourceFile:1)\n\tat x.Y.z(Y.java:3)\n");
  write_text(work / "logcat.txt", "E AndroidRuntime: \tat a.b.c(SourceFile:1)\n");
  EXPECT_EQ(dexmill({"retrace", "mapping.txt", "java.txt"}).out,
            "shop.SoldOut: no more\n\tat shop.Cart.price(Cart.java:40)\n"
            "\tat shop.Cart.total(Cart.java:12)\n\tat x.Y.z(Y.java:3)\n");
  Process piped({"sh", "-c", "cat logcat.txt | \"$0\" retrace mapping.txt", DEXMILL_BINARY},
                work.path());
  EXPECT_EQ(piped.wait().out,
            "E AndroidRuntime: \tat shop.Cart.price(Cart.java:40)\n"
            "E AndroidRuntime: \tat shop.Cart.total(Cart.java:12)\n");

  expect_refusal({"retrace", "absent.txt", "java.txt"}, "absent.txt: cannot be read");
  expect_refusal({"retrace", "mapping.txt", "absent.txt"}, "absent.txt: ");
  expect_refusal({"retrace", "java.txt", "mapping.txt"}, "java.txt: ");
}

TEST_F(Cli, WhyPrintsTheChainThatKeepsASymbol) {
  fixtures::write_file(work / "cart.dex", fixtures::assemble_smali(R"(
.class public Lshop/Cart;
.super Ljava/lang/Object;
.field static count:I
.method public static total()I
  .registers 1
  invoke-static {}, Lshop/Cart;->price()I
  move-result v0
  return v0
.end method
.method static price()I
  .registers 1
  sget v0, Lshop/Cart;->count:I
  return v0
.end method
.method static unused()V
  .registers 0
  return-void
.end method
)"));
  write_text(work / "rules.pro", "-dontwarn\n-keep class shop.Cart { int total(); }\n");
  const auto why = [](const std::string& symbol) {
    return Words{"why", "cart.dex", symbol, "--closed-world", "--keep", "rules.pro"};
  };
  EXPECT_THAT(dexmill(why("shop.Cart.count")).out,
              MatchesRegex("Lshop/Cart;.count:I\n.*price.*total.*kept by rules.pro, line 2.*"));
  EXPECT_THAT(dexmill(why("shop.Cart.un*")).out,
              StartsWith("Lshop/Cart;.unused:()V\n  is removed"));
  expect_refusal(why("shop.Basket"), "matches no class, field or method");
  expect_refusal({"why", "cart.dex", "shop.Cart"}, "everything stays in an open world");
}

TEST_F(Cli, HelpVersionAndPassesListWhatIsDeclared) {
  EXPECT_THAT(dexmill({"--version"}).out, MatchesRegex("dexmill [0-9]+\\.[0-9]+\\.[0-9]+\n"));
  for (const std::string command : {"optimize", "submit"}) {
    const std::string help = dexmill({command, "--help"}).out;
    for (const api::OptionSpec& option : api::job_option_table()) {
      EXPECT_THAT(help, HasSubstr(std::string(option.help)));
    }
  }
  const std::string listed = dexmill({"passes"}).out;
  ASSERT_FALSE(passes::describe_passes().empty());
  for (const passes::PassInfo& pass : passes::describe_passes()) {
    EXPECT_THAT(listed, HasSubstr(pass.name + ": " + pass.help));
    for (const auto& option : pass.options) EXPECT_THAT(listed, HasSubstr("option " + option.name));
    for (const auto& metric : pass.metrics) EXPECT_THAT(listed, HasSubstr("metric " + metric.name));
  }
}

TEST_F(Cli, ATerminalGetsAProgressBarAndCtrlCLeavesNothing) {
  const PausedTerminal terminal;
  Process optimize = start({"optimize", "in.dex", "-o", "out.dex"}, terminal.path());
  wait_until([&] { return names_in(work.path()).size() == 4; });
  for (int times = 0; times < 2; ++times) {  // As `timeout` sends it.
    optimize.signal(SIGINT);
    // A job that is stopped before its first bar has cleaned up, and leaves the second one pending.
    wait_until([&] { return !optimize.has_pending_signal() || names_in(work.path()).size() == 1; });
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(200));  // For its thread to act on it.
  terminal.resume();
  EXPECT_EQ(optimize.wait().status, 130);
  EXPECT_THAT(names_in(work.path()), ElementsAre("in.dex"));

  EXPECT_EQ(start({"optimize", "in.dex", "-o", "out.dex"}, terminal.path()).wait().status, 0);
  EXPECT_THAT(terminal.read_some(), HasSubstr("\r\033[K["));
}

TEST_F(Cli, SubmitGivesWhatOptimizeGivesAndTheServerStopsCleanly) {
  Process server = start(serve());
  const Endpoint endpoint = endpoint_of(server);
  expect_success({"optimize", "in.dex", "-o", "local.dex"});
  const Outcome submitted = dexmill({"submit", "in.dex", "-o", "remote.dex", "--server",
                                     endpoint.url() + "/", "--app", "a/b &", "--build", "1.0+2"});
  EXPECT_THAT(submitted.out, HasSubstr("saved")) << submitted.err;
  EXPECT_EQ(read_text(work / "remote.dex"), read_text(work / "local.dex"));
  EXPECT_EQ(read_text(work / "remote.dex.mapping.txt"), read_text(work / "local.dex.mapping.txt"));
  EXPECT_THAT(json_at(endpoint.get("/v1/apps"), "/apps/0"),
              StartsWith(R"({"app":"a/b &","builds":1,"latest_build":"1.0+2",)"));

  write_text(work / "text.apk", "plain text");
  expect_refusal({"submit", "text.apk", "-o", "o", "--server", endpoint.url()}, "text.apk: ");

  server.signal(SIGTERM);
  const Outcome stopped = server.wait();
  EXPECT_EQ(stopped.status, 0);
  EXPECT_THAT(stopped.err, AllOf(HasSubstr("succeeded"), HasSubstr(R"("build":"1.0+2")")));
  expect_refusal({"submit", "in.dex", "-o", "o", "--server", endpoint.url(), "--retry-for", "0"},
                 "no answer from", 1);
}

TEST_F(Cli, SubmitUploadsWhatAConfigNamesButNothingThatTheServerHas) {
  const TestServer server(data.path());
  const Words submit = {"submit",   "in.dex",     "-o",       "out.dex",
                        "--server", server.url(), "--config", "conf/redex.json"};
  const auto blob = [&](std::string_view bytes) {
    return data / "blobs/packages/default" / storage::digest_of(as_bytes(bytes));
  };
  write_text(work / "conf/redex.json",
             R"({"ShrinkerPass": {"run_reg_alloc": true, "reg_alloc_random_forest": "f"}})");
  expect_refusal(submit, "conf/redex.json: it names \"f\", which is neither");

  write_text(work / "f", "(forest (acc 1 0))");
  expect_success(submit);
  EXPECT_TRUE(fs::exists(blob("(forest (acc 1 0))")));
  write_text(work / "conf/f", "(forest (acc 0 1))");
  expect_success(submit);
  EXPECT_TRUE(fs::exists(blob("(forest (acc 0 1))")));

  const Folder other;
  const TestServer strict(other.path(), {.http = {.body_bytes = dex.size() - 1}});
  const Words submit_strictly = {"submit", "in.dex", "-o", "out.dex", "--server", strict.url()};
  expect_refusal(submit_strictly, "exceeds the limit");
  write_text(other / "blobs/packages/default" / blob(dex).filename(), dex);
  expect_success(submit_strictly);
}

TEST_F(Cli, SubmitUploadsR8sOutputsAndWhatTheirRulesInclude) {
  const TestServer server(data.path());
  const Words submit = {"submit",   "in.dex",     "-o",           "out.dex",
                        "--server", server.url(), "--r8-outputs", "release"};
  write_text(work / "release/configuration.txt", "-include more.pro\n");
  write_text(work / "release/more.pro", "-keep class shop.Cart\n");
  write_text(work / "release/mapping.txt", "shop.Cart -> Sample:\n    int total() -> answer\n");
  expect_refusal(submit, "release has no seeds.txt");

  const auto methods_removed = [&](std::string_view seeds) {
    write_text(work / "release/seeds.txt", seeds);
    expect_success(submit);
    EXPECT_THAT(read_text(work / "out.dex.mapping.txt"), HasSubstr("shop.Cart -> Sample:"));
    return json_at(read_text(work / "out.dex.report.json"), "/methods/unreachable");
  };
  EXPECT_EQ(methods_removed(""), "1");
  EXPECT_EQ(methods_removed("shop.Cart: int total()\n"), "0");
}

TEST_F(Cli, AnArtProfileComesBackAsAResultAndAStaleOneIsRemoved) {
  const TestServer server(data.path());
  const std::string rule = "HSPLSample;->answer()I\n";
  write_text(work / "profile.txt", rule + "HLAbsent;->run()V\n");
  for (const Words& command : {Words{"optimize", "in.dex", "-o", "out.dex"},
                               {"submit", "in.dex", "-o", "out.dex", "--server", server.url()}}) {
    Words with_profile = command;
    with_profile.insert(with_profile.end(), {"--profile", "profile.txt"});
    EXPECT_THAT(dexmill(with_profile).out, HasSubstr("Matched  1 of 2 entries in profile.txt"));
    EXPECT_THAT(read_text(work / "out.dex.baseline-prof.txt"), HasSubstr(rule));
    expect_success(command);
    EXPECT_FALSE(fs::exists(work / "out.dex.baseline-prof.txt"));
  }
}

TEST_F(Cli, CtrlCCancelsASubmittedJob) {
  TestServer server(data.path());
  server.hold_jobs(true);
  Process submit = start(
      {"submit", "in.dex", "-o", "o", "--server", server.url(), "--app", "a", "--build", "1"});
  server.wait_until_holding(1);
  submit.signal(SIGINT);
  EXPECT_EQ(submit.wait().status, 130);
  EXPECT_EQ(json_at(server.get("/v1/apps/a/builds/1"), "/state"), "cancelled");
  EXPECT_THAT(names_in(work.path()), ElementsAre("in.dex"));
}

TEST_F(Cli, AnAcceptedJobSurvivesAKilledServer) {
  std::string id;
  {
    const Process killed = start(serve());
    id = endpoint_of(killed).post_job("app=a&build=1", dex);
  }
  const Process server = start(serve());
  const Endpoint endpoint = endpoint_of(server);
  EXPECT_EQ(json_at(endpoint.finished_job(id), "/state"), "succeeded");
  EXPECT_EQ(json_at(endpoint.get("/v1/apps/a/builds"), "/builds/0/latest_job"), id);
}

TEST_F(Cli, ServeRefusesAFolderOrAddressThatItCannotUseSafely) {
  expect_refusal({"serve", "--data", "d", "--listen", "8080"}, "not HOST:PORT");
  expect_refusal({"serve", "--data", "d", "--listen", "localhost:65536"}, "from 0 to 65535");
  {
    const Process server = start(serve());
    const std::string taken = endpoint_of(server).url().substr(std::size("http://") - 1);
    expect_refusal(serve(), "another dexmill server is using this folder");
    const Folder other;
    expect_refusal({"serve", "--data", other.path(), "--listen", taken}, "already in use", 1);
  }
  write_text(data / "dexmill-format", "2\n");
  expect_refusal(serve(), "its format is 2, and this dexmill reads up to 1");
  fs::remove(data / "dexmill-format");
  expect_refusal(serve(), "it is not dexmill's");
}

}  // namespace
}  // namespace dexmill::harness
