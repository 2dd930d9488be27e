// What must hold for every route. The list is the server's own, so none can be forgotten.
#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>

#include "api/json.h"
#include "storage/digest.h"
#include "tests/service/harness.h"

namespace dexmill::harness {
namespace {

using server::Role;
using server::Route;
using testing::HasSubstr;
using testing::Not;
using testing::UnorderedElementsAre;

std::string key_of(const Route& route) { return route.method + " " + route.path; }

// The team "owner" has one of everything, and each call below succeeds for it.
class EveryRoute : public testing::Test {
 protected:
  struct Sample {
    std::string target;
    std::string body;
  };

  EveryRoute() {
    const std::string profile = upload("HSPLSample;->answer()I\n");
    owner.finished_job(owner.post_job("app=private-app&build=1&preset=none", dex));
    job = owner.post_job("app=private-app&build=2&branch=private-branch&profile=" + profile, dex);
    owner.finished_job(job);
    failed_job = owner.post_job("app=private-broken&deadline=3600", "no package");
    owner.finished_job(failed_job);
    const std::string apps = R"({"jobs": [{"app": "private-app"}, {"app": "private-absent"}]})";
    batch = json_at(owner.call("POST", "/v1/batches", apps).body, "/id");
    owner.get("/v1/batches/" + batch + "?wait=3600");
    token_id = json_at(owner.call("POST", "/v1/tokens?role=read&note=private-note").body, "/id");
    server.hold_jobs(true);
    live_job = owner.post_job("", dex);
    server.wait_until_holding(1);
  }

  std::string upload(std::string_view bytes) const {
    const std::string path = "/v1/blobs/" + storage::digest_of(as_bytes(bytes));
    return json_at(owner.call("PUT", path, bytes).body, "/sha256");
  }

  Sample sample_of(const Route& route) const {
    const std::map<std::string, Sample> special = {
        {"POST /v1/jobs",
         {route.path, R"({"options": {"min_sdk": 28}, "input": ")" + digest + "\"}"}},
        {"POST /v1/batches",
         {route.path, R"({"jobs": [{"app": "new", "input": ")" + digest + "\"}]}"}},
        {"DELETE /v1/jobs/{id}", {"/v1/jobs/" + live_job}},
        {"PUT /v1/blobs/{sha256}", {"/v1/blobs/" + storage::digest_of(as_bytes("new")), "new"}},
        {"GET /v1/apps/{app}/diff", {route.path + "?base=1&head=2"}},
        {"POST /v1/apps/{app}/builds/{build}/retrace", {route.path, "\tat Sample.answer(S:1)\n"}},
        {"POST /v1/tokens", {route.path + "?role=read"}},
    };
    Sample sample =
        special.contains(key_of(route)) ? special.at(key_of(route)) : Sample{route.path};
    const std::map<std::string, std::string> names = {{"jobs/{id}", "jobs/" + job},
                                                      {"batches/{id}", "batches/" + batch},
                                                      {"tokens/{id}", "tokens/" + token_id},
                                                      {"{app}", "private-app"},
                                                      {"{build}", "2"},
                                                      {"{sha256}", digest},
                                                      {"{file}", "index.html"}};
    for (const auto& [pattern, name] : names) boost::replace_all(sample.target, pattern, name);
    return sample;
  }

  api::HttpReply call(const Endpoint& caller, const Route& route) const {
    const Sample sample = sample_of(route);
    return caller.call(route.method, sample.target, sample.body);
  }

  const std::string dex = sample_dex();
  const std::string digest = storage::digest_of(as_bytes(dex));
  Folder data;
  TestServer server{data.path()};
  const Endpoint owner = server.make_token("owner", Role::kAdmin);
  std::string job, failed_job, live_job, batch, token_id;
};

TEST_F(EveryRoute, DeclaresTheRoleThatItsEffectNeeds) {
  std::vector<std::string> open;
  for (const Route& route : server.routes()) {
    if (route.role == Role::kAnyone) open.push_back(key_of(route));
    if (route.method != "GET" && !route.path.ends_with("/retrace")) {
      EXPECT_GE(route.role, Role::kSubmit) << key_of(route);
    }
    EXPECT_EQ(route.role == Role::kAdmin, route.path.starts_with("/v1/tokens")) << key_of(route);
  }
  EXPECT_THAT(open, UnorderedElementsAre("GET /", "GET /assets/{file}", "GET /openapi.json",
                                         "GET /healthz", "GET /readyz"));
}

TEST_F(EveryRoute, RefusesNoTokenAndAnUnknownOne) {
  const Endpoint unknown{server.port, owner.token + "0"};
  for (const Route& route : server.routes()) {
    SCOPED_TRACE(key_of(route));
    for (const Endpoint& caller : {Endpoint{server.port}, unknown}) {
      const api::HttpReply reply = call(caller, route);
      EXPECT_EQ(reply.status, route.role == Role::kAnyone ? 200 : 401);
      EXPECT_EQ(reply.header("WWW-Authenticate").starts_with("Bearer"), reply.status == 401);
    }
  }
  EXPECT_EQ(owner.state_of(live_job), "running");
}

TEST_F(EveryRoute, RefusesALesserRoleAndAdmitsItsOwn) {
  std::map<Role, Endpoint> callers = {{Role::kAnyone, {server.port}}, {Role::kAdmin, owner}};
  for (const Role role : {Role::kRead, Role::kSubmit}) {
    callers[role] = server.make_token("owner", role);
  }
  for (const Route& route : server.routes()) {
    SCOPED_TRACE(key_of(route));
    for (const Role role : {Role::kRead, Role::kSubmit}) {
      if (role >= route.role) continue;
      EXPECT_EQ(call(callers[role], route).status, 403);
    }
    const api::HttpReply reply = call(callers[route.role], route);
    EXPECT_EQ(reply.status / 100, 2) << reply.body;
  }
}

TEST_F(EveryRoute, ShowsAnotherTeamNothing) {
  for (const char* team : {"own", "owner2", "default"}) {
    const Endpoint stranger = server.make_token(team, Role::kAdmin);
    for (const Route& route : server.routes()) {
      SCOPED_TRACE(key_of(route));
      const api::HttpReply reply = call(stranger, route);
      if (route.role != Role::kAnyone && route.method != "PUT" &&
          route.path.find('{') != std::string::npos) {
        EXPECT_EQ(reply.status, 404) << reply.body;
        continue;
      }
      for (const std::string& secret : {std::string("private-"), job, live_job, batch, token_id}) {
        EXPECT_THAT(reply.body, Not(HasSubstr(secret)));
      }
    }
    // The calls above named the owner's blob by its digest.
    EXPECT_EQ(json_at(stranger.get("/v1/jobs"), "/jobs"), "[]");
  }
  EXPECT_EQ(owner.state_of(live_job), "running");
  EXPECT_THAT(owner.get("/v1/tokens"), HasSubstr(token_id));
}

TEST_F(EveryRoute, RepliesAsTheOpenApiDocumentSays) {
  api::json::array exchanges;
  const auto record = [&](const Endpoint& caller, const std::string& method,
                          const std::string& route, const Sample& sample) {
    const api::HttpReply reply = caller.call(method, sample.target, sample.body);
    exchanges.push_back(api::json::object{{"method", method},
                                          {"route", route},
                                          {"request", sample.body},
                                          {"status", reply.status},
                                          {"type", reply.header("Content-Type")},
                                          {"body", reply.body}});
  };
  for (const std::string& id : {failed_job, live_job}) {
    record(owner, "GET", "/v1/jobs/{id}", {"/v1/jobs/" + id});
    record(owner, "GET", "/v1/jobs/{id}/report", {"/v1/jobs/" + id + "/report"});
  }
  const std::string app = "/v1/apps/private-app";
  record(owner, "GET", "/v1/apps/{app}/builds", {"/v1/apps/private-broken/builds"});
  record(owner, "GET", "/v1/apps/{app}/builds", {app + "/builds?limit=1"});
  record(owner, "GET", "/v1/apps/{app}/metrics", {app + "/metrics?format=csv"});
  record(owner, "GET", "/v1/apps/{app}/diff", {app + "/diff?base=1&head=2&format=markdown"});
  for (const Route& route : server.routes()) {
    for (const Endpoint& caller : {Endpoint{server.port}, owner, owner}) {
      record(caller, route.method, route.path, sample_of(route));
    }
  }

  const Folder work;
  write_text(work / "openapi.json", server.get("/openapi.json"));
  const auto differences = [&] {
    write_text(work / "exchanges.json", api::to_text(exchanges));
    const Outcome check = Process({"/usr/bin/python3", TEST_DATA "/check_replies.py",
                                   "openapi.json", "exchanges.json"},
                                  work.path())
                              .wait();
    return check.out + check.err;
  };
  EXPECT_EQ(differences(), "");

  exchanges.resize(1);
  exchanges[0].at("body") = R"({"id": 1, "colour": "red"})";
  EXPECT_THAT(differences(), testing::AllOf(HasSubstr("'state' is a required property"),
                                            HasSubstr("'colour' was unexpected"),
                                            HasSubstr("1 is not of type 'string'")));
}

}  // namespace
}  // namespace dexmill::harness
