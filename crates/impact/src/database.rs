//! Telling the calls that reach a database.

use callweave_index::Link;
use callweave_index::words::parts;
use callweave_languages::customs::Hazard;

use crate::hazards::hazard;

/// Drivers and mappers. Each is a package, or the start of a name within one.
const LIBRARIES: &str = "sqlite3 psycopg psycopg2 asyncpg pymysql pymongo motor redis peewee tortoise sqlalchemy \
    sqlmodel flask_sqlalchemy django.db \
    pg mysql mysql2 better-sqlite3 mongodb mongoose sequelize typeorm knex kysely drizzle-orm ioredis @prisma \
    database/sql gorm.io github.com/jinzhu/gorm github.com/jmoiron/sqlx github.com/jackc/pgx github.com/uptrace/bun \
    go.mongodb.org sqlx diesel rusqlite sea-orm tokio-postgres \
    java.sql jakarta.persistence javax.persistence org.hibernate org.jooq org.jetbrains.exposed \
    org.springframework.data org.springframework.jdbc Microsoft.EntityFrameworkCore System.Data Dapper \
    PDO mysqli Doctrine Illuminate.Database ActiveRecord Sequel";

/// The first parts of the names of their calls that read or write. They also have types, and values with methods.
const VERBS: &str = "add aggregate all bulk commit count create delete destroy exec execute exists fetch filter find \
    first flush get insert load merge one paginate persist query raw related remove save scalar scalars scan select \
    set single update upsert where";

pub fn reaches_database(link: Link<'_>) -> bool {
    let first = parts(link.name()).next().unwrap_or_default();
    let is_verb = VERBS.split(' ').any(|it| it.eq_ignore_ascii_case(first));
    let is_listed = |whole: &str| {
        let mut rests = LIBRARIES.split(' ').filter_map(|it| whole.strip_prefix(it));
        rests.any(|it| it.starts_with(['.', '/']))
    };
    let own = link
        .outside()
        .map(|it| format!("{}.{}", it.package, it.name).replace(['\\', ':'], "."));
    is_verb && own.is_some_and(|it| is_listed(it.trim_start_matches('.')))
        || hazard(link) == Some(Hazard::Sql)
}
