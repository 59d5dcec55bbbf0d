-- One row for each call that changed the project. docs/reference/format.md describes every column.
CREATE TABLE acts (
    id INTEGER PRIMARY KEY,    -- from 1, with no gap
    verb TEXT NOT NULL,        -- add (also at init), ask, offer, freeze, tell, undo, cancel, excuse, desk or name
    time TEXT NOT NULL,        -- UTC, in ISO 8601
    who TEXT,                  -- the login name
    labeller TEXT,             -- tell, undo, desk: the name given on the page or at the terminal
    source TEXT,               -- add, tell: the file that was read
    class_type TEXT,           -- add, offer, tell: integer, real or boolean, if the answers were not text
    added INTEGER,             -- add: how many rows; they are the next part in pool/. A space starts with 0
    part_bytes INTEGER,        -- add: the size of that part's file
    part_checksum TEXT,        -- add: its XXH3-64
    seen INTEGER,              -- ask: the last act known when the questions were chosen
    undoes INTEGER,            -- undo: the tell or renaming that no longer counts
    old_class TEXT,            -- name: the class that is renamed, unless one is added
    new_class TEXT,            -- name: what it is called now
    details TEXT,              -- freeze, offer: a JSON object
    packed BLOB,               -- freeze: every row's label; offer: the gate's recent scores
    settings TEXT,             -- askless.toml as the caller read it, if that is not what the log last recorded
    checksum TEXT NOT NULL     -- of the act's events and its other columns
) STRICT;

-- What an act did to each row.
CREATE TABLE events (
    act INTEGER NOT NULL REFERENCES acts DEFERRABLE INITIALLY DEFERRED,
    position INTEGER NOT NULL, -- within the act, from 0
    pool_row INTEGER NOT NULL, -- the row's position in the pool, or the point's number, from 0
    kind TEXT NOT NULL,        -- placed, kept, top, cheap, drawn, asked, answered, measured, skipped, failed,
                               -- cancelled, ran, excused or desk
    row_name TEXT,             -- answered, measured: the row's id, if the pool has a column of ids
    class TEXT,                -- answered: the answer; a later one for the same row corrects it
    output TEXT,               -- measured: which output
    value REAL,                -- measured: the answer; a later one for the same row and output corrects it
    noise REAL,                -- measured: the standard deviation that came with it
    fidelity TEXT,             -- top, cheap: the level of the row's next events in this act
    reason TEXT,               -- asked: why
    score REAL,                -- asked: what the strategy thought the row was worth
    chance REAL,               -- asked: the probability of the uniform draw that chose it, if one did
    guess TEXT,                -- asked: the model's class before the answer
    confidence REAL,           -- asked: the probability of that class
    seconds REAL,              -- ran: how long the oracle took
    cost REAL,                 -- ran: what it cost, if that is known
    error TEXT,                -- ran: why it failed, if it did
    details TEXT,              -- placed, kept, desk: JSON
    PRIMARY KEY (act, position),
    -- SQLite stores NaN as NULL, which would leave an entry that cannot be read.
    CHECK (kind <> 'measured' OR value IS NOT NULL)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER acts_are_never_changed BEFORE UPDATE ON acts
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER acts_are_never_deleted BEFORE DELETE ON acts
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER events_are_never_changed BEFORE UPDATE ON events
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER events_are_never_deleted BEFORE DELETE ON events
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
