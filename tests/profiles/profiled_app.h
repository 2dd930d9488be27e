// One small app, and the profiles and configs that the tests give with it.
#pragma once

#include <map>

#include "tests/fixtures/jobs.h"
#include "tests/fixtures/smali.h"

namespace dexmill::fixtures {

// `cN` has N instructions, and calls nothing. `fromN` calls `cN`, in 20 instructions. `top` calls
// `from19`. `loop` has a loop and `gate` a call behind a branch.
inline Buffer profiled_app() {
  std::string text = ".class public Lp/A;\n.super Ljava/lang/Object;\n.field public static n:I\n";
  const auto add = [&](const std::string& name, const std::string& start, int stores) {
    text += fmt::format(".method public static {}(I)V\n.registers 2\n.line 1\n{}\n", name, start);
    for (int store = 0; store < stores; ++store) text += "sput p0, Lp/A;->n:I\n";
    text += "return-void\n.end method\n";
  };
  const auto call = [](const std::string& name) {
    return fmt::format("invoke-static {{p0}}, Lp/A;->{}(I)V\n", name);
  };
  for (const int size : {19, 20, 240, 241}) {
    add(fmt::format("c{}", size), "", size - 1);
    add(fmt::format("from{}", size), call(fmt::format("c{}", size)), 18);
  }
  add("top", call("from19"), 0);
  add("gate", "if-eqz p0, :skip\n" + call("c20") + ":skip\n", 1);
  add("loop",
      ":again\n.line 2\nsget v0, Lp/A;->n:I\n" + call("c241") + "if-nez v0, :again\n.line 3\n", 0);
  return assemble_smali(text);
}

struct Row {
  std::string method;
  double calls = 0;
  double appear100 = 100;
};

inline std::string method_csv(const std::vector<Row>& rows,
                              const std::string& interaction = "Use") {
  std::string text = fmt::format(
      "interaction,appear#\n{},10\n"
      "index,name,appear100,appear#,avg_call,avg_order,avg_rank100,min_api_level\n",
      interaction);
  for (const Row& row : rows) {
    text += fmt::format("1,Lp/A;.{}:(I)V,{},1,{},1,1,21\n", row.method, row.appear100, row.calls);
  }
  return text;
}

inline std::string block_csv(const std::string& method, const std::string& shape) {
  return fmt::format("interaction,appear#\nUse,10\nname,profiled_srcblks_exprs\nLp/A;.{}:(I)V,{}\n",
                     method, shape);
}

struct ProfiledJob {
  std::vector<std::string> profiles;
  std::string pass;     // Of Redex. If there is none, the job has the default pipeline.
  std::string options;  // Of that pass, in JSON without braces.
  std::map<std::string, std::string> files;  // That the options name.
  std::string startup_profile;
  api::JobOptions job;

  Result<Output> run(Bytes input = profiled_app()) {
    const Folder folder;
    for (const std::string& text : profiles) {
      job.profiles.push_back(given(folder, fmt::format("profile{}", job.profiles.size()), text));
    }
    if (!startup_profile.empty()) job.startup_profile = given(folder, "startup", startup_profile);
    for (const auto& [name, text] : files) job.config_files[name] = given(folder, name, text);
    if (!pass.empty()) {
      job.config = given(
          folder, "config",
          fmt::format(R"({{"redex": {{"passes": ["{0}"]}}, "{0}": {{{1}}}}})", pass, options));
    }
    return try_job(input, {.options = job});
  }
};

}  // namespace dexmill::fixtures
