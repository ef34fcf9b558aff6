-- The notes' own tables, with a column for the repository. Their queries are those of a laptop, and know no such
-- column: they run on views that show, and write to, the repository which the transaction has set.
CREATE FUNCTION this_repo() RETURNS bigint STABLE RETURN current_setting('callweave.repo')::bigint;
CREATE TABLE note_revisions (repo bigint PRIMARY KEY REFERENCES repos ON DELETE CASCADE, revision bigint NOT NULL);

CREATE TABLE all_anchors (
    repo bigint NOT NULL DEFAULT this_repo() REFERENCES repos ON DELETE CASCADE,
    id text COLLATE "C" NOT NULL,
    path text COLLATE "C" NOT NULL,
    file_hash text COLLATE "C",
    imprints text COLLATE "C" NOT NULL,
    PRIMARY KEY (repo, id)
);
CREATE INDEX ON all_anchors (repo, path, file_hash);
CREATE VIEW anchors AS
    SELECT id, path, file_hash, imprints
    FROM all_anchors WHERE repo = this_repo();

CREATE TABLE all_lineage (
    repo bigint NOT NULL DEFAULT this_repo() REFERENCES repos ON DELETE CASCADE,
    heir text COLLATE "C" NOT NULL,
    origin text COLLATE "C" NOT NULL,
    relation text COLLATE "C" NOT NULL,
    author text COLLATE "C" NOT NULL,
    created bigint NOT NULL,
    PRIMARY KEY (repo, heir, origin)
);
CREATE VIEW lineage AS
    SELECT heir, origin, relation, author, created
    FROM all_lineage WHERE repo = this_repo();

CREATE TABLE all_notes (
    repo bigint NOT NULL DEFAULT this_repo() REFERENCES repos ON DELETE CASCADE,
    id text COLLATE "C" NOT NULL,
    kind text COLLATE "C" NOT NULL,
    subject text COLLATE "C",
    predicate text COLLATE "C",
    text text COLLATE "C" NOT NULL,
    source text COLLATE "C",
    author text COLLATE "C" NOT NULL,
    model text COLLATE "C",
    created bigint NOT NULL,
    conversation text COLLATE "C",
    expires bigint,
    replaced_by text COLLATE "C",
    anchor text COLLATE "C",
    place text COLLATE "C",
    code text COLLATE "C",
    PRIMARY KEY (repo, id)
);
CREATE INDEX ON all_notes (repo, created);
CREATE INDEX ON all_notes (repo, kind);
CREATE INDEX ON all_notes (repo, anchor) WHERE anchor IS NOT NULL;
CREATE INDEX ON all_notes (repo, conversation) WHERE conversation IS NOT NULL;
CREATE INDEX ON all_notes (repo, expires) WHERE expires IS NOT NULL;
CREATE INDEX ON all_notes (repo, replaced_by) WHERE replaced_by IS NOT NULL;
CREATE VIEW notes AS
    SELECT id, kind, subject, predicate, text, source, author, model, created, conversation, expires, replaced_by, anchor, place, code
    FROM all_notes WHERE repo = this_repo();

CREATE TABLE all_note_keys (
    repo bigint NOT NULL DEFAULT this_repo() REFERENCES repos ON DELETE CASCADE,
    key bigint NOT NULL,
    created bigint NOT NULL,
    note bigint NOT NULL,
    PRIMARY KEY (repo, key, created, note)
);
CREATE VIEW note_keys AS
    SELECT key, created, note
    FROM all_note_keys WHERE repo = this_repo();

CREATE TABLE all_reviews (
    repo bigint NOT NULL DEFAULT this_repo() REFERENCES repos ON DELETE CASCADE,
    id text COLLATE "C" NOT NULL,
    summary text COLLATE "C",
    author text COLLATE "C" NOT NULL,
    model text COLLATE "C",
    commit_id text COLLATE "C",
    created bigint NOT NULL,
    PRIMARY KEY (repo, id)
);
CREATE VIEW reviews AS
    SELECT id, summary, author, model, commit_id, created
    FROM all_reviews WHERE repo = this_repo();

CREATE TABLE all_comments (
    repo bigint NOT NULL DEFAULT this_repo() REFERENCES repos ON DELETE CASCADE,
    id text COLLATE "C" NOT NULL,
    review text COLLATE "C" NOT NULL,
    severity text COLLATE "C" NOT NULL,
    category text COLLATE "C",
    text text COLLATE "C" NOT NULL,
    suggestion text COLLATE "C",
    anchor text COLLATE "C" NOT NULL,
    path text COLLATE "C" NOT NULL,
    line bigint NOT NULL,
    trace text COLLATE "C" NOT NULL,
    PRIMARY KEY (repo, id)
);
CREATE INDEX ON all_comments (repo, review);
CREATE INDEX ON all_comments (repo, anchor);
CREATE VIEW comments AS
    SELECT id, review, severity, category, text, suggestion, anchor, path, line, trace
    FROM all_comments WHERE repo = this_repo();

CREATE TABLE all_events (
    repo bigint NOT NULL DEFAULT this_repo() REFERENCES repos ON DELETE CASCADE,
    id text COLLATE "C" NOT NULL,
    subject text COLLATE "C" NOT NULL,
    kind text COLLATE "C" NOT NULL,
    reason text COLLATE "C",
    author text COLLATE "C" NOT NULL,
    created bigint NOT NULL,
    PRIMARY KEY (repo, id)
);
CREATE INDEX ON all_events (repo, subject, created);
CREATE VIEW events AS
    SELECT id, subject, kind, reason, author, created
    FROM all_events WHERE repo = this_repo();

CREATE TABLE all_triage (
    repo bigint NOT NULL DEFAULT this_repo() REFERENCES repos ON DELETE CASCADE,
    id bigint GENERATED ALWAYS AS IDENTITY,
    fingerprint text COLLATE "C" NOT NULL,
    rule text COLLATE "C" NOT NULL,
    path text COLLATE "C" NOT NULL,
    verdict text COLLATE "C" NOT NULL,
    reason text COLLATE "C" NOT NULL,
    author text COLLATE "C" NOT NULL,
    decided bigint NOT NULL,
    PRIMARY KEY (repo, id)
);
CREATE VIEW triage AS
    SELECT id, fingerprint, rule, path, verdict, reason, author, decided
    FROM all_triage WHERE repo = this_repo();
