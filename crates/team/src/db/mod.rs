//! PostgreSQL, with JSON values for parameters and rows.
//!
//! Every whole number in the tables is a `bigint`. A parameter that may be null is cast in the query, since a prepared
//! statement keeps the types of its first run.

macro_rules! params {
    ($($value:expr),* $(,)?) => { &[$(serde_json::json!($value)),*] };
}

mod format;

use std::cell::RefCell;
use std::time::Duration;

use callweave_operations::Failure;
use serde_json::{Map, Value};
use sqlx::encode::IsNull;
use sqlx::postgres::types::Oid;
use sqlx::postgres::{PgArgumentBuffer, PgArguments, PgPoolOptions, PgRow, PgTypeInfo};
use sqlx::{AssertSqlSafe, Column, PgPool, Postgres, Row as _, Transaction, TypeInfo, ValueRef};
use tokio::runtime::Runtime;

/// Six processes then stay within PostgreSQL's usual hundred.
const MOST_CONNECTIONS: u32 = 16;
/// Longer than a restart of the database takes, and shorter than a client waits.
const PATIENCE: Duration = Duration::from_secs(10);

pub(crate) type Row = Map<String, Value>;

#[derive(Clone)]
pub(crate) struct Db {
    pool: PgPool,
    /// Lives as long as the process, so that it is never dropped within another runtime.
    runtime: &'static Runtime,
}

pub(crate) struct Tx<'d> {
    db: &'d Db,
    inner: RefCell<Option<Transaction<'static, Postgres>>>,
}

/// Of whatever type the server takes it for.
struct Null;

impl sqlx::Type<Postgres> for Null {
    fn type_info() -> PgTypeInfo {
        PgTypeInfo::with_oid(Oid(0))
    }
}

impl sqlx::Encode<'_, Postgres> for Null {
    fn encode_by_ref(&self, _: &mut PgArgumentBuffer) -> Result<IsNull, sqlx::error::BoxDynError> {
        Ok(IsNull::Yes)
    }
}

fn bound(sql: &str, parameters: &[Value]) -> sqlx::query::Query<'static, Postgres, PgArguments> {
    parameters.iter().fold(
        sqlx::query(AssertSqlSafe(sql.to_owned())),
        |query, value| match value {
            Value::Null => query.bind(Null),
            Value::Bool(it) => query.bind(*it),
            Value::Number(it) => query.bind(it.as_i64().unwrap_or(i64::MAX)),
            Value::String(it) => query.bind(it.clone()),
            other => query.bind(other.clone()),
        },
    )
}

fn read(row: &PgRow) -> sqlx::Result<Row> {
    let field = |column: &sqlx::postgres::PgColumn| {
        let at = column.ordinal();
        let value = match column.type_info().name() {
            _ if row.try_get_raw(at)?.is_null() => Value::Null,
            "BOOL" => row.try_get::<bool, _>(at)?.into(),
            "INT4" => row.try_get::<i32, _>(at)?.into(),
            "INT8" => row.try_get::<i64, _>(at)?.into(),
            "JSONB" => row.try_get(at)?,
            "VOID" => Value::Null,
            _ => row.try_get::<String, _>(at)?.into(),
        };
        Ok((column.name().to_owned(), value))
    };
    row.columns().iter().map(field).collect()
}

/// What the database says of its own workings goes to the log, and never to a caller.
fn failure(cause: sqlx::Error) -> Failure {
    let code = cause
        .as_database_error()
        .and_then(|it| it.code())
        .unwrap_or_default();
    match &*code {
        "22021" | "22P05" => {
            return Failure::Usage("a text cannot hold a NUL character".to_owned());
        }
        "23505" => return Failure::Usage("that name is taken".to_owned()),
        "23503" => {
            return Failure::Usage("it refers to something that has just been removed".to_owned());
        }
        "54000" | "22003" | "22008" => {
            return Failure::Usage("a value is too large to store".to_owned());
        }
        _ => crate::log(format_args!("database: {cause}")),
    }
    match code.get(..2) {
        None | Some("08" | "40" | "53" | "57" | "58" | "25") => {
            Failure::Unavailable("the database cannot be reached; try again shortly".to_owned())
        }
        _ => Failure::Crashed(
            "the database refused a query; the server's log has the cause".to_owned(),
        ),
    }
}

pub(crate) trait Queries {
    fn rows(&self, sql: &str, parameters: &[Value]) -> Result<Vec<Row>, Failure>;
    /// Gives the number of rows changed.
    fn execute(&self, sql: &str, parameters: &[Value]) -> Result<u64, Failure>;

    fn first(&self, sql: &str, parameters: &[Value]) -> Result<Option<Row>, Failure> {
        Ok(self.rows(sql, parameters)?.into_iter().next())
    }

    /// The first column of each row.
    fn column(&self, sql: &str, parameters: &[Value]) -> Result<Vec<Value>, Failure> {
        Ok(self
            .rows(sql, parameters)?
            .into_iter()
            .filter_map(|it| it.into_values().next())
            .collect())
    }

    fn number(&self, sql: &str, parameters: &[Value]) -> Result<Option<i64>, Failure> {
        Ok(self
            .column(sql, parameters)?
            .first()
            .and_then(Value::as_i64))
    }

    fn typed<T: serde::de::DeserializeOwned>(
        &self,
        sql: &str,
        parameters: &[Value],
    ) -> Result<Vec<T>, Failure>
    where
        Self: Sized,
    {
        let rows = self
            .rows(sql, parameters)?
            .into_iter()
            .map(|it| serde_json::from_value(it.into()));
        rows.collect::<Result<_, _>>()
            .map_err(|it| Failure::Crashed(format!("reading a row: {it}")))
    }
}

impl Queries for Db {
    fn rows(&self, sql: &str, parameters: &[Value]) -> Result<Vec<Row>, Failure> {
        let rows = self
            .runtime
            .block_on(bound(sql, parameters).fetch_all(&self.pool));
        rows.and_then(|it| it.iter().map(read).collect())
            .map_err(failure)
    }

    fn execute(&self, sql: &str, parameters: &[Value]) -> Result<u64, Failure> {
        Ok(self
            .runtime
            .block_on(bound(sql, parameters).execute(&self.pool))
            .map_err(failure)?
            .rows_affected())
    }
}

impl Tx<'_> {
    fn with<T>(
        &self,
        work: impl AsyncFnOnce(&mut sqlx::PgConnection) -> sqlx::Result<T>,
    ) -> Result<T, Failure> {
        let mut inner = self.inner.borrow_mut();
        self.db
            .runtime
            .block_on(work(
                inner.as_mut().expect("a transaction ends after its work"),
            ))
            .map_err(failure)
    }

    /// Several statements, with no parameters.
    pub fn script(&self, sql: &'static str) -> Result<(), Failure> {
        self.with(async |it| sqlx::raw_sql(sql).execute(it).await.map(drop))
    }
}

impl Queries for Tx<'_> {
    fn rows(&self, sql: &str, parameters: &[Value]) -> Result<Vec<Row>, Failure> {
        self.with(async |it| {
            bound(sql, parameters)
                .fetch_all(it)
                .await?
                .iter()
                .map(read)
                .collect()
        })
    }

    fn execute(&self, sql: &str, parameters: &[Value]) -> Result<u64, Failure> {
        self.with(async |it| Ok(bound(sql, parameters).execute(it).await?.rows_affected()))
    }
}

impl Drop for Tx<'_> {
    fn drop(&mut self) {
        // It rolls back, and returns its connection, on a task.
        let _within = self.db.runtime.enter();
        self.inner.take();
    }
}

impl Db {
    pub fn open(url: &str) -> Result<Self, Failure> {
        let unusable = |cause: &dyn std::fmt::Display| {
            Failure::Usage(format!("cannot use the database: {cause}"))
        };
        if !["postgres://", "postgresql://"]
            .iter()
            .any(|it| url.trim().starts_with(it))
        {
            return Err(unusable(
                &"give an address such as postgres://USER:PASSWORD@HOST/NAME",
            ));
        }
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build();
        let runtime = &*Box::leak(Box::new(runtime.map_err(|it| unusable(&it))?));
        let options = PgPoolOptions::new()
            .max_connections(MOST_CONNECTIONS)
            .acquire_timeout(PATIENCE);
        let pool = runtime
            .block_on(options.connect(url.trim()))
            .map_err(|cause| match cause {
                sqlx::Error::PoolTimedOut => unusable(&"nothing answers at its address"),
                cause => unusable(&cause),
            })?;
        let db = Self { pool, runtime };
        db.migrate().map(|()| db)
    }

    /// All that `work` does is stored, or none of it.
    pub fn transaction<T>(
        &self,
        work: impl FnOnce(&Tx<'_>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.transaction_from("BEGIN".to_owned(), work)
    }

    pub fn transaction_from<T>(
        &self,
        begin: String,
        work: impl FnOnce(&Tx<'_>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let inner = self
            .runtime
            .block_on(self.pool.begin_with(AssertSqlSafe(begin)))
            .map_err(failure)?;
        let tx = Tx {
            db: self,
            inner: Some(inner).into(),
        };
        let result = work(&tx)?;
        tx.inner
            .take()
            .map_or(Ok(()), |it| self.runtime.block_on(it.commit()))
            .map_err(failure)?;
        Ok(result)
    }
}
