// Series, sizes, diffs, budgets and retracing, through a real server and the real binary.
#include <gmock/gmock.h>

#include "api/client.h"
#include "api/escapes.h"
#include "api/series.h"
#include "storage/digest.h"
#include "tests/fixtures/smali.h"
#include "tests/service/harness.h"

namespace dexmill::harness {
namespace {

using api::percent_encode;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using Words = std::vector<std::string>;

// A class with a method for each of these strings.
std::string class_with(const std::string& name, const Words& strings) {
  std::string text = fmt::format(".class public La/{};\n.super Ljava/lang/Object;\n", name);
  for (size_t index = 0; index < strings.size(); ++index) {
    text += fmt::format(
        ".method public static m{}()Ljava/lang/String;\n.registers 1\nconst-string v0, \"{}\"\n"
        "return-object v0\n.end method\n",
        index, strings[index]);
  }
  return text;
}

struct Release {
  std::string dex;
  std::string mapping;
};

std::string dex_of(const std::string& smali) {
  return std::string(as_text(fixtures::assemble_smali(smali)));
}

// From the first to the second the cart grows, the coupon goes, `added` comes, and the minifier
// swaps two names.
Release first_release() {
  return {dex_of(class_with("a", {"total"}) + class_with("b", {"pay"}) + class_with("c", {})),
          "shop.Cart -> a.a:\nshop.pay.Card -> a.b:\nshop.Coupon -> a.c:\n"};
}
Release second_release(const std::string& added = "shop.ads.Banner") {
  return {dex_of(class_with("b", {"total", std::string(2000, 'x')}) + class_with("a", {"pay"}) +
                 class_with("c", {"buy"})),
          fmt::format("shop.Cart -> a.b:\nshop.pay.Card -> a.a:\n{} -> a.c:\n", added)};
}

class History : public testing::Test {
 protected:
  // Gives the finished job.
  std::string send(const std::string& query, const Release& release) const {
    const std::string digest = storage::digest_of(as_bytes(release.mapping));
    server.call("PUT", "/v1/blobs/" + digest, release.mapping);
    std::string job =
        server.finished_job(server.post_job(query + "&mapping=" + digest, release.dex));
    EXPECT_EQ(json_at(job, "/state"), "succeeded") << job;
    return job;
  }
  void send_both() {
    first = send("app=shop&build=1&branch=main&commit=0123456789abcdef", first_release());
    second = send("app=shop&build=2&branch=ads", second_release());
  }
  static int64_t dex_bytes(const std::string& job) {
    return std::stoll(json_at(job, "/metrics/dex_bytes/after"));
  }

  void expect_problem(const std::string& target, unsigned status, const std::string& detail,
                      const std::string& method = "GET") const {
    const api::HttpReply reply = server.call(method, target);
    EXPECT_EQ(reply.status, status) << target;
    EXPECT_THAT(json_at(reply.body, "/detail"), HasSubstr(detail));
  }

  Outcome dexmill(Words arguments) const {
    arguments.insert(arguments.begin(), DEXMILL_BINARY);
    arguments.insert(arguments.end(), {"--server", server.url()});
    return Process(arguments, work.path()).wait();
  }
  void expect_refusal(const Words& arguments, const std::string& message) const {
    const Outcome outcome = dexmill(arguments);
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }

  Folder work;
  TestServer server{work / "data"};
  std::string first;
  std::string second;
};

TEST_F(History, ASeriesHasEachBuildsMetricNewestFirst) {
  send_both();
  const std::string path = "/v1/apps/shop/metrics?name=dex_bytes.after,phase_seconds.total";
  const std::string page = server.get(path + "&limit=1");
  EXPECT_EQ(json_at(page, "/points/0/job"), json_at(second, "/id"));
  EXPECT_EQ(json_at(page, "/points/0/value"), json_at(second, "/metrics/dex_bytes/after"));
  EXPECT_GT(std::stod(json_at(page, "/points/0/values/phase_seconds.total")),
            std::stod(json_at(second, "/metrics/phase_seconds/read")));
  const std::string last = server.get(path + "&cursor=" + json_at(page, "/next_cursor"));
  EXPECT_EQ(json_at(last, "/points/0/commit"), "0123456789abcdef");
  EXPECT_EQ(json_at(last, "/points/0/time"), json_at(first, "/created_at"));
  EXPECT_EQ(json_at(last, "/next_cursor"), "null");

  EXPECT_EQ(server.get(path + "&branch=main"), last);
  EXPECT_EQ(server.get(path + "&until=" + json_at(second, "/created_at")), last);
  EXPECT_EQ(json_at(server.get(path + "&since=2999-01-01"), "/points"), "[]");
  EXPECT_EQ(json_at(server.get(path + "&nightly"), "/points"), "[]");
  EXPECT_EQ(json_at(server.get("/v1/apps/shop/builds?branch=main"), "/builds/0/build"), "1");
}

TEST_F(History, EachListedBuildHasItsOwnMetrics) {
  send_both();
  server.finished_job(server.post_job("app=shop&build=%22metrics%22:%20null", "no package"));
  const std::string builds = server.get("/v1/apps/shop/builds");
  EXPECT_EQ(json_at(builds, "/builds/0/build"), "\"metrics\": null");
  EXPECT_EQ(json_at(builds, "/builds/0/metrics"), "null");
  EXPECT_EQ(json_at(builds, "/builds/1/metrics"), json_at(second, "/metrics"));
  EXPECT_EQ(json_at(builds, "/builds/2/metrics"), json_at(first, "/metrics"));
}

TEST_F(History, ABatchMakesAPointOfTheNightlySeries) {
  send_both();
  const std::string batch = server.call("POST", "/v1/batches", R"({"all_apps": true})").body;
  const std::string nightly = server.finished_job(json_at(batch, "/jobs/0/id"));
  EXPECT_EQ(json_at(server.get("/v1/apps/shop/metrics?nightly=true"), "/points/0/job"),
            json_at(nightly, "/id"));
  EXPECT_EQ(json_at(server.get("/v1/apps/shop/metrics"), "/points/0/job"), json_at(second, "/id"));
}

TEST_F(History, CsvIsPagedByALinkHeader) {
  send_both();
  const api::HttpReply page =
      server.call("GET", "/v1/apps/shop/metrics?name=dex_bytes.after&format=csv&limit=1");
  EXPECT_EQ(page.headers.at("Content-Type"), "text/csv; charset=utf-8");
  EXPECT_EQ(page.body,
            fmt::format("time,build,job,commit,branch,variant,dex_bytes.after\r\n"
                        "{},2,{},,ads,,{}\r\n",
                        json_at(second, "/created_at"), json_at(second, "/id"), dex_bytes(second)));
  const std::string link = page.headers.at("Link");
  const api::HttpReply last =
      server.call("GET", "/v1/apps/shop/metrics" + link.substr(1, link.find('>') - 1));
  EXPECT_THAT(last.body, HasSubstr(",0123456789abcdef,main,"));
  EXPECT_FALSE(last.headers.contains("Link"));
}

TEST_F(History, SizesAreByPackageAndClassInOriginalNames) {
  send_both();
  const std::string sizes = server.get("/v1/apps/shop/builds/2/sizes?package=shop");
  EXPECT_EQ(json_at(sizes, "/methods"), json_at(second, "/metrics/methods/total"));
  EXPECT_NEAR(std::stoi(json_at(sizes, "/bytes")), dex_bytes(second), 400);
  EXPECT_EQ(json_at(sizes, "/packages/0/name"), "shop");
  EXPECT_EQ(json_at(sizes, "/packages/0/classes"), "1");
  EXPECT_EQ(json_at(sizes, "/classes"),
            fmt::format(R"([{{"name":"shop.Cart","bytes":{},"methods":2}}])",
                        json_at(sizes, "/packages/0/bytes")));
}

TEST_F(History, ADiffNamesWhatGrewThoughTheMinifierRenamedIt) {
  send_both();
  const std::string diff = server.get("/v1/apps/shop/diff?base=1&head=2");
  EXPECT_EQ(std::stoll(json_at(diff, "/metrics/dex_bytes.after/change")),
            dex_bytes(second) - dex_bytes(first));
  EXPECT_EQ(json_at(diff, "/classes_changed"), "3");
  EXPECT_EQ(json_at(diff, "/classes/0/name"), "shop.Cart");
  EXPECT_NEAR(std::stoi(json_at(diff, "/classes/0/bytes/change")), 2000, 100);
  EXPECT_EQ(json_at(diff, "/classes/0/methods"), R"({"base":1,"head":2,"change":1})");
  EXPECT_EQ(json_at(diff, "/classes/1/name"), "shop.ads.Banner");
  EXPECT_EQ(json_at(diff, "/classes/1/status"), "added");
  EXPECT_EQ(json_at(diff, "/classes/2/status"), "removed");
  EXPECT_EQ(json_at(diff, "/packages/0/name"), "shop");
  EXPECT_THAT(diff, Not(HasSubstr("shop.pay")));

  EXPECT_EQ(server.get("/v1/apps/shop/diff?head=2&base=" + json_at(first, "/id")), diff);
  EXPECT_EQ(json_at(server.get("/v1/apps/shop/diff?base=2&head=2"), "/classes"), "[]");
  EXPECT_THAT(server.get("/v1/apps/shop/diff?base=2&head=1&format=markdown&limit=1"),
              AllOf(StartsWith("### `shop` `1` against `2`: the DEX shrank by 2,"),
                    HasSubstr("Classes that changed: 3 (the 1 largest changes)"),
                    ContainsRegex(R"(\| -2,0.. \| -1 \| .* \| `shop.Cart` \|)")));
}

TEST_F(History, OutlinesAreOneClassWhateverTheirHoldersAreCalled) {
  std::string smali = class_with("a", {});
  for (int index = 0; index < 40; ++index) {
    smali += fmt::format(".method public static m{}(I)I\n.registers 1\n", index);
    for (int step = 0; step < 8; ++step) {
      smali += fmt::format("mul-int/lit8 p0, p0, {0}\nxor-int/lit8 p0, p0, {0}\n", 11 + 2 * step);
    }
    smali += "return p0\n.end method\n";
  }
  server.finished_job(server.post_job("app=shop&build=1", dex_of(smali)));
  EXPECT_EQ(json_at(server.get("/v1/apps/shop/builds/1/sizes?package=dexmill"), "/classes/0/name"),
            "dexmill.Outlines");
}

TEST_F(History, ADiffSaysWhenNamesAreNotTheOriginalOnes) {
  std::string smali;
  for (char name = 'a'; name < 'm'; ++name) smali += class_with({name}, {});
  server.finished_job(server.post_job("app=shop&build=0", dex_of(smali)));
  send_both();
  EXPECT_EQ(json_at(server.get("/v1/apps/shop/diff?base=1&head=2"), "/original_names"), "true");
  EXPECT_THAT(server.get("/v1/apps/shop/diff?base=0&head=2&format=markdown"),
              HasSubstr("came without its mapping"));
}

TEST_F(History, MistakesAreRefusedWithTheirRemedy) {
  send_both();
  server.finished_job(server.post_job("app=shop&build=bad", "no package"));
  const std::string app = "/v1/apps/shop";
  expect_problem(app + "/metrics?name=dex_bytes.afer", 400, "Did you mean \"dex_bytes.after\"?");
  expect_problem(app + "/metrics?name=dex_bytes", 400, "no metric \"dex_bytes\"");
  expect_problem(app + "/metrics?since=yesterday", 400, "since: \"yesterday\" is not a time");
  expect_problem(app + "/metrics?format=xml", 400, "json or csv");
  expect_problem(app + "/metrics?nightly=yes", 400, "true or false");
  expect_problem(app + "/metrics?branch=", 400, "branch has 0 bytes");
  expect_problem("/v1/apps/shop%00/metrics", 400, "control character");
  expect_problem("/v1/apps/other/metrics", 404, "no app \"other\"");
  expect_problem(app + "/diff?base=1", 400, "head is missing");
  expect_problem(app + "/diff?base=1&head=3", 404, "no build \"3\"");
  expect_problem(app + "/diff?base=1&head=bad", 409, "no job has succeeded for build \"bad\"");
  expect_problem(app + "/diff?base=1&head=2&variant=paid", 409, "of variant \"paid\"");
  expect_problem(app + "/builds/1/sizes?job=" + json_at(second, "/id"), 400, "is of build \"2\"");
  expect_problem(app + "/builds/bad/retrace", 409, "no job has succeeded", "POST");
}

TEST_F(History, ABuildShowsTheStateOfItsLiveJob) {
  server.hold_jobs(true);
  server.post_job("app=shop&build=1", sample_dex());
  server.wait_until_holding(1);
  EXPECT_EQ(json_at(server.get("/v1/apps/shop/builds"), "/builds/0/state"), "running");
  EXPECT_EQ(json_at(server.get("/v1/apps/shop/builds/1"), "/jobs/0/progress/phase"), "held");
  EXPECT_EQ(json_at(server.get("/v1/apps"), "/apps/0/dex_bytes"), "null");
}

TEST_F(History, RetracingNeedsTheJobOnlyIfTheBuildHasSeveralMappings) {
  send_both();
  send("app=shop&build=1", first_release());
  write_text(work / "trace.txt", "\tat a.a.m0(Unknown Source)\n");
  const Words retrace = {"retrace", "--app", "shop", "--build", "1", "trace.txt"};
  EXPECT_EQ(dexmill(retrace).out, "\tat shop.Cart.m0(Cart.java)\n");

  const std::string other = json_at(send("app=shop&build=1", second_release()), "/id");
  expect_refusal(retrace, "several different mappings");
  Words with_job = retrace;
  with_job.insert(with_job.end(), {"--job", other});
  EXPECT_EQ(dexmill(with_job).out, "\tat shop.pay.Card.m0(Card.java)\n");
  expect_refusal({"retrace"}, "give a MAPPING file, or --app and --build");
}

TEST_F(History, TheCommandLineShowsHistoryAndDiffs) {
  send_both();
  EXPECT_THAT(dexmill({"history"}).out, ContainsRegex("\nshop +2 +2,... +20..-..-.. ..:.. +2\n"));
  EXPECT_THAT(dexmill({"history", "--app", "shop", "--metric", "methods.total"}).out,
              ContainsRegex("Build +Branch +Commit +methods.total +Change\n"
                            ".* 2 +ads +4 +\\+2\n.* 1 +main +0123456789 +2\n"));
  EXPECT_EQ(dexmill({"history", "--app", "shop", "--csv"}).out,
            server.get("/v1/apps/shop/metrics?format=csv"));
  EXPECT_EQ(dexmill({"history", "--app", "shop", "--branch", "ads", "--json"}).out,
            server.get("/v1/apps/shop/metrics?branch=ads"));
  EXPECT_THAT(dexmill({"history", "--app", "shop", "--limit", "1"}).err, HasSubstr("older builds"));

  EXPECT_THAT(dexmill({"diff", "--app", "shop", "--base", "1", "--head", "2"}).out,
              AllOf(StartsWith("shop 2 against 1: the DEX grew by 2,"),
                    ContainsRegex("\n\\+2,0.. +\\+1 .* shop.Cart\n")));
  EXPECT_EQ(
      dexmill({"diff", "--app", "shop", "--base-branch", "main", "--head", "2", "--markdown"}).out,
      server.get("/v1/apps/shop/diff?base=1&head=2&format=markdown"));
  expect_refusal({"diff", "--app", "shop", "--base-branch", "ads", "--head", "2"},
                 "branch \"ads\" has no other build");
  const std::string job = json_at(server.get("/v1/apps/shop/builds/2"), "/metrics_job");
  expect_refusal({"diff", "--app", "shop", "--base-branch", "ads", "--head", job},
                 "branch \"ads\" has no other build");
  expect_refusal({"diff", "--app", "shop", "--head", "2"}, "either --base BUILD or --base-branch");
  expect_refusal({"history", "--app", "other"}, "no app \"other\"");
}

TEST_F(History, ABudgetLimitsSizeAndGrowth) {
  send_both();
  write_text(work / "in.dex", second_release().dex);
  const auto submit = [&](const Words& options) {
    Words arguments = {"submit", "in.dex", "-o", "out.dex", "--app", "shop", "--build", "3"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    return dexmill(arguments);
  };
  const int64_t size = dex_bytes(second);
  const int64_t growth = size - dex_bytes(first);

  const Outcome over = submit({"--budget", std::to_string(size - 1)});
  EXPECT_EQ(over.status, 3);
  EXPECT_THAT(over.err, HasSubstr("over budget: dex_bytes.after is 2,"));
  EXPECT_EQ(fs::file_size(work / "out.dex"), size);
  EXPECT_EQ(submit({"--budget", std::to_string(size), "--budget", "0.1MiB"}).status, 0);
  EXPECT_EQ(submit({"--budget", "1MB", "--budget", "methods.total=3"}).status, 3);
  EXPECT_EQ(submit({"--budget", fmt::format("+{}B", growth), "--base", "1"}).status, 0);
  EXPECT_EQ(submit({"--budget", fmt::format("+{}", growth - 1), "--base", "1"}).status, 3);
  EXPECT_EQ(submit({"--budget", "methods.total=+100%", "--base", "1"}).status, 0);
  // The second time, the branch's latest build is this one.
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_THAT(
        submit({"--budget", "methods.total=+99.5%", "--branch", "main", "--base-branch", "main"})
            .err,
        HasSubstr("over budget: methods.total is 4, +2 (+100.00%) against build 1; the limit is "
                  "+99.5%"));
  }
}

TEST_F(History, ABadBudgetIsRefusedBeforeAnyJob) {
  write_text(work / "in.dex", sample_dex());
  for (const auto& [options, message] : std::vector<std::pair<Words, std::string>>{
           {{"--budget", "12 apples"}, "--budget \"12 apples\": this is not a limit like 12MB"},
           {{"--budget", "5%"}, "not a limit"},
           {{"--budget", "methods.total="}, "not a limit"},
           {{"--budget", "methods.totl=1"}, "Did you mean \"methods.total\"?"},
           {{"--budget", "+1%"}, "either --base BUILD or --base-branch NAME"},
           {{"--budget", "1MB", "--base", "1"}, "no limit on growth"},
           {{"--budget", "+1%", "--base", "1"}, "the budget's base: there is no app"}}) {
    Words arguments = {"submit", "in.dex", "-o", "out.dex", "--app", "shop"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    expect_refusal(arguments, message);
  }
  EXPECT_EQ(json_at(server.get("/v1/jobs"), "/jobs"), "[]");
}

TEST_F(History, AwkwardNamesStayTextInCsvMarkdownAndTheTerminal) {
  const std::string app = "<b>\"a/b\"</b>";
  const std::string build = "=1+1,\"x\"";
  const std::string query = fmt::format("app={}&branch=%40all&build=", percent_encode(app));
  send(query + "%2B1", first_release());
  send(query + percent_encode(build), second_release("p.<img>|`[a]\x1bz"));
  const std::string path = "/v1/apps/" + percent_encode(app);

  const api::HttpReply csv = server.call("GET", path + "/metrics?format=csv");
  EXPECT_THAT(csv.body,
              AllOf(HasSubstr(R"(Z,"'=1+1,""x""",)"), HasSubstr("Z,'+1,"), HasSubstr(",'@all,")));
  EXPECT_THAT(csv.headers.at("Content-Disposition"),
              StartsWith("attachment; filename=\"<b>_a_b_<_b>.csv\";"));

  const auto diff = [&](const std::string& format) {
    return dexmill({"diff", "--app", app, "--base", "+1", "--head", build, format}).out;
  };
  EXPECT_THAT(
      diff("--markdown"),
      AllOf(StartsWith("### <code>&#60;b&#62;&#34;a&#47;b&#34;&#60;&#47;b&#62;</code> "),
            HasSubstr("| <code>p&#46;&#60;img&#62;&#124;&#96;&#91;a&#93;\uFFFDz</code> |")));
  EXPECT_THAT(diff("--limit=9"), HasSubstr("  p.<img>|`[a]\uFFFDz\n"));
  EXPECT_EQ(json_at(diff("--json"), "/classes/1/name"), "p.<img>|`[a]\x1bz");
}

TEST(Escapes, LeavePlainNamesAlone) {
  EXPECT_EQ(api::csv_field("release/1.2 ä"), "release/1.2 ä");
  EXPECT_EQ(api::csv_field(" -2;=3"), "\"' -2;=3\"");
  EXPECT_EQ(api::markdown_code("p.A$b_ä"), "`p.A$b_ä`");
  EXPECT_EQ(api::markdown_code("@all"), "<code>&#64;all</code>");
  EXPECT_EQ(api::printable("a\n\u009b\xff\u00a0"), "a\uFFFD\uFFFD\u00a0");
}

TEST(Times, AreDaysOrRfc3339) {
  EXPECT_EQ(must(api::parse_time("1970-01-02")), 86'400'000);
  EXPECT_EQ(must(api::parse_time("1970-01-01T00:00:01.25Z")), 1250);
  EXPECT_EQ(must(api::parse_time("1970-01-01T02:00:01+02:00")), 1000);
  for (const char* bad : {"", "1970", "1970-13-01", "1970-02-29", "1970-01-02T00:00:00",
                          "1969-12-31", "1970-01-02 ", "1970-01-02T00:00:00.Z"}) {
    EXPECT_FALSE(api::parse_time(bad).ok()) << bad;
  }
}

}  // namespace
}  // namespace dexmill::harness
