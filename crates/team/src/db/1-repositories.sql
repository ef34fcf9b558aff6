CREATE TABLE repos (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    org bigint NOT NULL REFERENCES orgs,
    name text COLLATE "C" NOT NULL,
    url text NOT NULL,
    branch text,
    -- Both are encrypted.
    token text,
    webhook text,
    minutes bigint NOT NULL,
    assists boolean NOT NULL DEFAULT false,
    is_paused boolean NOT NULL DEFAULT false,
    due timestamptz NOT NULL DEFAULT now(),
    is_queued boolean NOT NULL DEFAULT false,
    -- Counts the syncs that have begun. Only one that began after the published one may publish.
    turn bigint NOT NULL DEFAULT 0,
    published_turn bigint NOT NULL DEFAULT 0,
    -- A digest of all that the published snapshot was made from.
    basis text,
    published bigint,
    -- Of the latest sync, if it failed.
    problem text,
    UNIQUE (org, name)
);
CREATE INDEX ON repos (due) WHERE NOT is_paused AND NOT is_queued;
CREATE TABLE grants (
    repo bigint NOT NULL REFERENCES repos ON DELETE CASCADE,
    account bigint REFERENCES accounts ON DELETE CASCADE,
    team bigint REFERENCES teams ON DELETE CASCADE,
    role bigint NOT NULL,
    CHECK ((account IS NULL) <> (team IS NULL))
);
CREATE INDEX ON grants (repo);

-- The one definition of who may do what. With no key, it is whoever holds the database's address.
CREATE FUNCTION rights(of_org bigint, of_key bigint) RETURNS TABLE (repo bigint, role bigint) STABLE
BEGIN ATOMIC
    SELECT repos.id, CASE WHEN of_key IS NULL THEN 3 ELSE coalesce((
        SELECT least(keys.role, greatest(accounts.role, (
            SELECT max(grants.role) FROM grants
            WHERE grants.repo = repos.id AND (
                grants.account = accounts.id
                OR grants.team IN (SELECT members.team FROM members WHERE members.account = accounts.id)
            )
        )))
        FROM keys JOIN accounts ON accounts.id = keys.account
        WHERE keys.id = of_key AND accounts.org = repos.org AND (keys.repos IS NULL OR repos.id = ANY (keys.repos))
    ), 0) END
    FROM repos WHERE repos.org = of_org;
END;

CREATE TABLE syncs (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    repo bigint NOT NULL REFERENCES repos ON DELETE CASCADE,
    time timestamptz NOT NULL DEFAULT now(),
    ms bigint NOT NULL,
    commit text,
    -- Null if it failed, as are the rest but for the problem.
    object text,
    digest text,
    bytes bigint,
    report jsonb,
    standing jsonb,
    figures jsonb,
    problem text
);
CREATE INDEX ON syncs (repo, id);
-- Objects that are to be deleted from the store.
CREATE TABLE litter (object text PRIMARY KEY, due timestamptz NOT NULL);
CREATE TABLE approvals (
    repo bigint REFERENCES repos ON DELETE CASCADE,
    id text,
    actor text NOT NULL,
    PRIMARY KEY (repo, id)
);
SELECT pgmq.create('syncs');

-- What the published snapshots hold. A sync replaces a repository's rows.
CREATE TABLE claims (
    repo bigint NOT NULL REFERENCES repos ON DELETE CASCADE,
    id text NOT NULL,
    kind text NOT NULL,
    file text NOT NULL,
    line bigint NOT NULL,
    text text NOT NULL
);
CREATE INDEX ON claims (repo);
CREATE TABLE symbols (
    repo bigint NOT NULL REFERENCES repos ON DELETE CASCADE,
    file text NOT NULL,
    line bigint NOT NULL,
    name text NOT NULL,
    folded text NOT NULL,
    kind text NOT NULL,
    signature text NOT NULL,
    summary text NOT NULL,
    name_words bigint[] NOT NULL,
    words bigint[] NOT NULL,
    users bigint NOT NULL,
    meaning bigint NOT NULL
);
CREATE INDEX ON symbols (repo);
CREATE INDEX ON symbols (folded);
CREATE INDEX ON symbols USING gin (words);
CREATE TABLE uses (
    repo bigint NOT NULL REFERENCES repos ON DELETE CASCADE,
    package text NOT NULL,
    stem text NOT NULL,
    name text NOT NULL,
    file text NOT NULL,
    line bigint NOT NULL,
    within text,
    text text NOT NULL
);
CREATE INDEX ON uses (repo);
CREATE INDEX ON uses (package, stem);
CREATE TABLE requests (
    repo bigint NOT NULL REFERENCES repos ON DELETE CASCADE,
    method text,
    path text NOT NULL,
    file text NOT NULL,
    line bigint NOT NULL,
    text text NOT NULL
);
CREATE INDEX ON requests (repo);
CREATE TABLE prints (
    repo bigint NOT NULL REFERENCES repos ON DELETE CASCADE,
    print bigint NOT NULL,
    lines bigint NOT NULL,
    file text NOT NULL,
    line bigint NOT NULL,
    name text NOT NULL
);
CREATE INDEX ON prints (repo);
CREATE INDEX ON prints (print);
CREATE TABLE packages (
    repo bigint NOT NULL REFERENCES repos ON DELETE CASCADE,
    ecosystem text NOT NULL,
    package text NOT NULL,
    version text NOT NULL,
    file text NOT NULL,
    line bigint NOT NULL,
    direct boolean
);
CREATE INDEX ON packages (repo);
CREATE INDEX ON packages (lower(package));
