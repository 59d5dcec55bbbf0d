-- One row for each call that changed the project.
CREATE TABLE acts (
    id INTEGER PRIMARY KEY,
    verb TEXT NOT NULL,       -- add (also at init), ask, offer, freeze, tell, undo, cancel, excuse, desk or name
    time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ', 'now')),
    who TEXT,                 -- the login name
    labeller TEXT,            -- tell, undo, desk: the name given on the page or at the terminal
    old_class TEXT,           -- name: the class that is renamed, unless one is added
    new_class TEXT,           -- name: what it is called now
    source TEXT,              -- add, tell: the file that was read
    class_type TEXT,          -- add, tell: integer, real or boolean, if the answers were not text
    added INTEGER,            -- add: how many rows; they are the next part in pool/. A space starts with 0
    seen INTEGER,             -- ask: the last act known when the questions were chosen
    frozen BLOB,              -- freeze: the confidence, the rows closed and every row's label, as postcard writes them; offer: the columns and the gate
    undoes INTEGER            -- undo: the tell that no longer counts
) STRICT;

-- What an act did to each row.
CREATE TABLE events (
    act INTEGER NOT NULL REFERENCES acts,
    position INTEGER NOT NULL,
    pool_row INTEGER NOT NULL, -- the row's position in the pool, or the point's number, from 0
    kind TEXT NOT NULL,       -- placed, top, cheap, drawn, asked, answered, measured, skipped, failed, cancelled, ran, excused or desk
    class TEXT,               -- answered: the answer; a later one for the same row corrects it.
                              -- top, cheap: the fidelity of the row's next events
    reason TEXT,              -- asked: why
    score REAL,               -- asked: what the strategy thought the row was worth
    chance REAL,              -- asked: the probability of the uniform draw that chose it, if one did
    guess TEXT,               -- asked: the model's class before the answer
    confidence REAL,          -- asked: the probability of that class
    point TEXT,               -- placed: a new point of a space, as a JSON object of its inputs' text; kept: a row of a stream
    output TEXT,              -- measured: which output
    value REAL,               -- measured: the answer; a later one for the same row and output corrects it
    noise REAL,               -- measured: the standard deviation that came with it
    seconds REAL,             -- ran: how long the oracle took
    cost REAL,                -- ran: what it cost, if that is known
    error TEXT,               -- ran: why it failed, if it did
    deed TEXT,                -- desk: a lease, an opinion, a settlement or a note, as JSON
    PRIMARY KEY (act, position)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER acts_are_never_changed BEFORE UPDATE ON acts
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER acts_are_never_deleted BEFORE DELETE ON acts
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER events_are_never_changed BEFORE UPDATE ON events
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER events_are_never_deleted BEFORE DELETE ON events
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
