-- Format 1. Like every migration, it is never edited. A role is 0 for none, then viewer, member and admin.
CREATE FUNCTION role_name(role bigint) RETURNS text IMMUTABLE
    RETURN (ARRAY['none', 'viewer', 'member', 'admin'])[role + 1];
CREATE FUNCTION shown(moment timestamptz) RETURNS text STABLE
    RETURN to_char(moment AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"');

CREATE TABLE orgs (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL UNIQUE
);
CREATE TABLE accounts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    org bigint NOT NULL REFERENCES orgs ON DELETE CASCADE,
    name text NOT NULL,
    -- On every repository of the organisation. An admin also manages the organisation.
    role bigint NOT NULL,
    password text,
    -- The identity provider's, from the first sign-in through it.
    subject text,
    failures bigint NOT NULL DEFAULT 0,
    failed timestamptz,
    UNIQUE (org, name)
);
CREATE TABLE teams (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    org bigint NOT NULL REFERENCES orgs ON DELETE CASCADE,
    name text NOT NULL,
    UNIQUE (org, name)
);
CREATE TABLE members (
    account bigint REFERENCES accounts ON DELETE CASCADE,
    team bigint REFERENCES teams ON DELETE CASCADE,
    PRIMARY KEY (account, team)
);
-- A browser's session is a key too.
CREATE TABLE keys (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    account bigint NOT NULL REFERENCES accounts ON DELETE CASCADE,
    label text NOT NULL,
    hash text NOT NULL UNIQUE,
    is_session boolean NOT NULL,
    -- The most that it may do, and where. Null is every repository.
    role bigint NOT NULL,
    repos bigint[],
    expires timestamptz NOT NULL,
    is_revoked boolean NOT NULL DEFAULT false
);
CREATE INDEX ON keys (account);

-- The logs hold names, and outlive what those name.
CREATE TABLE audit (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    time timestamptz NOT NULL DEFAULT now(),
    org bigint REFERENCES orgs ON DELETE CASCADE,
    actor text NOT NULL,
    action text NOT NULL,
    arguments text NOT NULL,
    outcome text NOT NULL
);
CREATE INDEX ON audit (org, id);
CREATE TABLE calls (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    time timestamptz NOT NULL,
    org bigint NOT NULL,
    account bigint NOT NULL,
    key bigint NOT NULL,
    actor text NOT NULL,
    conversation text NOT NULL,
    repo text,
    operation text NOT NULL,
    arguments text NOT NULL,
    outcome text NOT NULL,
    ms bigint NOT NULL,
    tokens bigint NOT NULL
);
CREATE INDEX ON calls (org, conversation);
CREATE INDEX ON calls (time);
