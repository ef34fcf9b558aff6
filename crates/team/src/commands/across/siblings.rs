//! The uses of a library's symbols in the other repositories.

use callweave_operations::hosted::{Export, ForeignUse, Peers};
use callweave_operations::{Failure, Role};
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::caller::Caller;
use crate::commands::{Command, Context, Scope};
use crate::db::{Db, Queries};

const MOST_USES: usize = 5_000;
const MOST_EXPORTS: usize = 500;

pub(crate) struct Siblings {
    pub db: Db,
    pub caller: Caller,
    /// The library itself.
    pub except: Option<i64>,
}

impl Peers for Siblings {
    fn uses(&self, exports: &[Export]) -> Result<Vec<ForeignUse>, Failure> {
        let wanted = Vec::from_iter(exports.iter().map(|it| [&*it.package, it.stem()]));
        let query = format!(
            "SELECT others.name AS repo, file, line, within, text, package, uses.name FROM uses JOIN {}
            WHERE (package, stem) IN (SELECT pair->>0, pair->>1 FROM jsonb_array_elements($4) AS pair) ORDER BY 1, 2, 3 LIMIT {MOST_USES}",
            super::others()
        );
        let rows = self
            .db
            .rows(
                &query,
                params![self.caller.org, self.caller.key, self.except, wanted],
            )?
            .into_iter();
        let mut uses = Vec::from_iter(rows.filter_map(|mut row| {
            let own = exports.iter().filter(|it| row["package"] == it.package);
            let evidence = own
                .filter_map(|it| it.evidence(row["name"].as_str()?))
                .min()?;
            row.insert("evidence".to_owned(), json!(evidence));
            serde_json::from_value::<ForeignUse>(row.into()).ok()
        }));
        uses.dedup_by(|a, b| (&a.repo, &a.file, a.line) == (&b.repo, &b.file, b.line));
        Ok(uses)
    }
}

/// The uses of some symbols in the team's repositories, as `mcp --remote` asks for them
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::commands) struct Uses {
    #[arg(skip)]
    exports: Vec<Export>,
    /// The repository that has them, which is left out
    repo: Option<String>,
}

impl Command for Uses {
    const NAME: &str = "uses";
    const SCOPE: Scope = Scope::Anyone;

    fn run(&self, context: &Context<'_>) -> Result<Value, Failure> {
        if self.exports.len() > MOST_EXPORTS {
            return Err(Failure::Usage(format!(
                "give at most {MOST_EXPORTS} symbols"
            )));
        }
        let except = self
            .repo
            .as_deref()
            .map(|it| context.caller.repository(&context.db, it, Role::Viewer))
            .transpose()?
            .map(|it| it.id);
        let siblings = Siblings {
            db: context.team.db.clone(),
            caller: context.caller.clone(),
            except,
        };
        Ok(json!({ "rows": siblings.uses(&self.exports)? }))
    }
}
