-- Format 5. Like every migration, it is never edited. Times are milliseconds since 1970.
CREATE TABLE anchors (
    id TEXT PRIMARY KEY,
    path TEXT NOT NULL,
    file_hash TEXT,
    imprints TEXT NOT NULL
) STRICT;
CREATE INDEX anchors_by_file ON anchors (path, file_hash);
CREATE TABLE lineage (
    heir TEXT NOT NULL,
    origin TEXT NOT NULL,
    relation TEXT NOT NULL,
    author TEXT NOT NULL,
    created INTEGER NOT NULL,
    PRIMARY KEY (heir, origin)
) STRICT;
CREATE TABLE notes (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    subject TEXT,
    predicate TEXT,
    text TEXT NOT NULL,
    source TEXT,
    author TEXT NOT NULL,
    model TEXT,
    created INTEGER NOT NULL,
    conversation TEXT,
    expires INTEGER,
    replaced_by TEXT,
    anchor TEXT,
    place TEXT,
    code TEXT
) STRICT;
CREATE INDEX notes_by_time ON notes (created);
CREATE INDEX notes_by_kind ON notes (kind);
CREATE INDEX notes_by_anchor ON notes (anchor) WHERE anchor IS NOT NULL;
CREATE INDEX notes_by_conversation ON notes (conversation) WHERE conversation IS NOT NULL;
CREATE INDEX notes_by_expiry ON notes (expires) WHERE expires IS NOT NULL;
CREATE INDEX notes_by_successor ON notes (replaced_by) WHERE replaced_by IS NOT NULL;
CREATE TABLE note_keys (
    key INTEGER NOT NULL,
    created INTEGER NOT NULL,
    note INTEGER NOT NULL,
    PRIMARY KEY (key, created, note)
) STRICT, WITHOUT ROWID;
CREATE TABLE reviews (
    id TEXT PRIMARY KEY,
    summary TEXT,
    author TEXT NOT NULL,
    model TEXT,
    commit_id TEXT,
    created INTEGER NOT NULL
) STRICT;
CREATE TABLE comments (
    id TEXT PRIMARY KEY,
    review TEXT NOT NULL,
    severity TEXT NOT NULL,
    category TEXT,
    text TEXT NOT NULL,
    suggestion TEXT,
    anchor TEXT NOT NULL,
    path TEXT NOT NULL,
    line INTEGER NOT NULL,
    trace TEXT NOT NULL
) STRICT;
CREATE INDEX comments_by_review ON comments (review);
CREATE INDEX comments_by_anchor ON comments (anchor);
CREATE TABLE events (
    id TEXT PRIMARY KEY,
    subject TEXT NOT NULL,
    kind TEXT NOT NULL,
    reason TEXT,
    author TEXT NOT NULL,
    created INTEGER NOT NULL
) STRICT;
CREATE INDEX events_by_subject ON events (subject, created);
