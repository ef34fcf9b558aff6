//! `duplicates` finds an identical, a renamed and a near copy in every language.

use serde_json::{Value, json};

use crate::scratch::Scratch;

/// Each has a file's ending, its line comment, a statement that a near copy adds at `MORE`, and a function.
const FUNCTIONS: [(&str, &str, &str, &str); 13] = [
    (
        "py ipynb",
        "#",
        "audit(SUM)",
        r#"
def NAME(ROWS):
    """It's NOTE."""
    SUM = 0
    for ROW in ROWS:
        if ROW.price > LIMIT and not ROW.is_free():
            SUM += ROW.price * (ROW.count - 1)
        else:
            report(f"skipped # {ROW}")
    MORE
    return round(SUM / len(ROWS), 2)
"#,
    ),
    (
        "js ts vue svelte",
        "//",
        "audit(SUM);",
        r#"
function NAME(ROWS) {
  let SUM = 0; /* it's NOTE */
  for (const ROW of ROWS) {
    if (ROW.price > LIMIT && !/^['"]/.test(ROW.code)) {
      SUM += ROW.price * (ROW.count - 1);
    } else {
      report(`skipped // ${ROW}`);
    }
  }
  MORE
  return Math.round(SUM / ROWS.length);
}
"#,
    ),
    (
        "go",
        "//",
        "audit(SUM)",
        r#"
package shop

func NAME(ROWS []Row) int {
	SUM := 0 /* it's NOTE */
	for _, ROW := range ROWS {
		if ROW.Price > LIMIT && !ROW.IsFree() {
			SUM += ROW.Price * (ROW.Count - 1)
		} else {
			report(`skipped \`, ROW)
		}
	}
	MORE
	return SUM / len(ROWS)
}
"#,
    ),
    (
        "rs",
        "//",
        "audit(SUM);",
        r##"
fn NAME<'a>(ROWS: &'a [Row]) -> usize {
    let mut SUM = 0; /* it's /* nested */ NOTE */
    'rows: for ROW in ROWS {
        if ROW.price > LIMIT && !ROW.is_free('"') {
            SUM += ROW.price * (ROW.count - 1);
        } else {
            report(r#"skipped " //"#, ROW);
        }
    }
    MORE
    SUM / ROWS.len()
}
"##,
    ),
    (
        "java",
        "//",
        "audit(SUM);",
        r#"
class OWNER {
    int NAME(Row[] ROWS) {
        int SUM = 0; /* it's NOTE */
        for (Row ROW : ROWS) {
            if (ROW.price > LIMIT && !ROW.isFree('"')) {
                SUM += ROW.price * (ROW.count - 1);
            } else {
                report("skipped //" + ROW);
            }
        }
        MORE
        return SUM / ROWS.length;
    }
}
"#,
    ),
    (
        "kt",
        "//",
        "audit(SUM)",
        r#"
fun NAME(ROWS: List<Row>): Int {
    var SUM = 0 /* it's /* nested */ NOTE */
    for (ROW in ROWS) {
        if (ROW.price > LIMIT && !ROW.isFree()) {
            SUM += ROW.price * (ROW.count - 1)
        } else {
            report("skipped // $ROW ${ROW.name("a")}")
        }
    }
    MORE
    return SUM / ROWS.size
}
"#,
    ),
    (
        "cs",
        "//",
        "Audit(SUM);",
        r#"
class OWNER {
    int NAME(Row[] ROWS) {
        int SUM = 0; /* it's NOTE */
        foreach (var ROW in ROWS) {
            if (ROW.Price > LIMIT && !ROW.IsFree(@"\")) {
                SUM += ROW.Price * (ROW.Count - 1);
            } else {
                Report($"skipped // {ROW}");
            }
        }
        MORE
        return SUM / ROWS.Length;
    }
}
"#,
    ),
    (
        "c cpp",
        "//",
        "audit(SUM);",
        r#"
int NAME(struct list *ROWS) {
    int SUM = 0; /* it's NOTE */
    for (struct row *ROW = ROWS->first; ROW; ROW = ROW->next) {
        if (ROW->price > LIMIT && !is_free(ROW, '"')) {
            SUM += ROW->price * (ROW->count - 1);
        } else {
            report("skipped //", ROW);
        }
    }
    MORE
    return SUM / ROWS->length;
}
"#,
    ),
    (
        "php",
        "#",
        "audit($SUM);",
        r#"<?php
function NAME($ROWS) {
    $SUM = 0; /* it's NOTE */
    foreach ($ROWS as $ROW) {
        if ($ROW->price > LIMIT && !$ROW->isFree()) {
            $SUM += $ROW->price * ($ROW->count - 1);
        } else {
            report("skipped # $ROW");
        }
    }
    MORE
    return $SUM / count($ROWS);
}
"#,
    ),
    (
        "rb",
        "#",
        "audit(SUM)",
        r#"
def NAME(ROWS)
  SUM = 0 # it's NOTE
  ROWS.each do |ROW|
    if ROW.price > LIMIT && ROW.code !~ /^['#]/
      SUM += ROW.price * (ROW.count - 1)
    else
      report(:skipped, "row # #{ROW}")
    end
  end
  MORE
  (SUM / ROWS.size).round(2)
end
"#,
    ),
    (
        "swift",
        "//",
        "audit(SUM)",
        r#"
func NAME(ROWS: [Row]) -> Int {
    var SUM = 0 /* it's /* nested */ NOTE */
    for ROW in ROWS {
        if ROW.price > LIMIT && !ROW.isFree() {
            SUM += ROW.price * (ROW.count - 1)
        } else {
            report("skipped // \(ROW)")
        }
    }
    MORE
    return SUM / ROWS.count
}
"#,
    ),
    (
        "dart",
        "//",
        "audit(SUM);",
        r#"
int NAME(List<Row> ROWS) {
  var SUM = 0; /* it's NOTE */
  for (final ROW in ROWS) {
    if (ROW.price > LIMIT && !ROW.isFree(r'\')) {
      SUM += ROW.price * (ROW.count - 1);
    } else {
      report('skipped // $ROW');
    }
  }
  MORE
  return SUM ~/ ROWS.length;
}
"#,
    ),
    (
        "sh",
        "#",
        "audit $SUM",
        r#"
NAME() {
  local SUM=0 ROWS=$# # it's NOTE
  for ROW in "$@"; do
    if [ "$(wc -l < "$ROW")" -gt LIMIT ]; then
      SUM=$((SUM + 1))
    else
      echo "skipped # $ROW" >&2
    fi
  done
  MORE
  echo $((SUM / ROWS))
}
"#,
    ),
];

const HOLES: [&str; 7] = ["NAME", "OWNER", "ROWS", "ROW", "SUM", "LIMIT", "NOTE"];

fn file(ending: &str, function: &str, words: &str, more: &str) -> String {
    let filled = HOLES.iter().zip(words.split(' '));
    let code = filled.fold(function.replace("MORE", more), |code, (hole, word)| {
        code.replace(hole, word)
    });
    match ending {
        "vue" => format!("<template><p>It's here</p></template>\n<script setup>{code}</script>\n"),
        "svelte" => format!("<script>{code}</script>\n<p>It's here</p>\n"),
        "ipynb" => {
            let cell =
                json!({"cell_type": "code", "source": Vec::from_iter(code.split_inclusive('\n'))});
            format!("{:#}", json!({"cells": [cell], "nbformat": 4}))
        }
        _ => code,
    }
}

fn members(group: &Value) -> Vec<String> {
    let describe = |it: &Value| format!("{} {}", it["file"], it["kind"]).replace('"', "");
    group["members"]
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect()
}

#[test]
fn every_language_has_its_copies_found() {
    for (endings, comment, more, function) in FUNCTIONS {
        for ending in endings.split(' ') {
            let (scratch, remark) = (Scratch::new(&[]), format!("{comment} a \"remark"));
            let write = |stem: &str, words: &str, more: &str| {
                scratch.write(
                    format!("{stem}.{ending}"),
                    file(ending, function, words, more),
                );
            };
            write("a", "total A rows row sum 10 old", "");
            write("b", "again B rows row sum 10 new", &remark);
            write("c", "renamed C items item result 25 old", "");
            write("d", "near D lines line amount 10 old", more);

            let found = scratch.json(&["duplicates"]);
            let expected = [
                ("a", "identical"),
                ("b", "identical"),
                ("c", "renamed"),
                ("d", "near"),
            ];
            let groups: Vec<_> = found["groups"]
                .as_array()
                .unwrap()
                .iter()
                .map(members)
                .collect();
            assert_eq!(
                groups,
                [expected.map(|(stem, kind)| format!("{stem}.{ending} {kind}"))],
                "{found}"
            );

            let target = &found["groups"][0]["members"][3];
            let target = format!("d.{ending}:{}", target["line"]);
            let plan = &scratch.json(&["duplicates", "--plan", &target])["plan"];
            assert_eq!(plan["parameters"].as_array().unwrap().len(), 1, "{plan}");
            assert_eq!(
                plan["parameters"][0]["values"],
                json!(["10", "10", "25", "10"]),
                "{plan}"
            );
            let added = plan["departures"].as_array().unwrap();
            assert_eq!(added.len(), 1, "{plan}");
            assert!(
                added[0]["text"].as_str().unwrap().contains("udit"),
                "{plan}"
            );
        }
    }
}
