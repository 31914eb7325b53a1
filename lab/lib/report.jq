# Questions about the output of `notready --json`.
def blocks: test("^(root-cause|next-blocker)$");
def blockers: [.findings[] | select(.role | blocks)];
def blamed: .status, (blockers[] | "\(.id) \(.role)");
def first_fixes: [blockers[] | .fixes[0] // {risk: "none"}];
def risk: first_fixes | map(.risk) as $risks
  | first(("none", "manual", "disruptive", "safe") | select(IN($risks[]))) // null;

# One line for each way in which the report and its exit code differ from a scenario.json.
def mistakes($scenario; $exit):
  . as $report
  | ($scenario.expect | to_entries[] | . as {key: $id, value: $roles}
      | select(any($report.findings[]; .id == $id and (.role | test("^(\($roles))$"))) | not)
      | "\($id) is not reported as \($roles)"),
    (blockers[] | select(.id | IN(($scenario.expect | keys[]), $scenario.allow[]?) | not) | "\(.id) is wrongly a \(.role)"),
    (if blockers == [] then ["healthy", 0] else ["broken", 1] end
      | select(. != [$report.status, $exit]) | "status \($report.status), exit code \($exit)");

# The manual fixes as a script. A blank takes the value of the first pattern in $blanks that matches its name.
def manual_script($blanks):
  def value($name): first($blanks | to_entries[] | .key as $pattern | select($name | test($pattern)) | .value) // "<\($name)>";
  "set -e", (first_fixes[] | select(.risk == "manual") | .commands[] | gsub("<(?<name>[A-Z][A-Z0-9_]*)>"; value(.name)));

def rollback_script: first_fixes | reverse | .[].rollback[]?;
