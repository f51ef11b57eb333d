CREATE TABLE activities (
    company INTEGER NOT NULL,
    id {label} NOT NULL,
    agent {label} NOT NULL,
    status {label} NOT NULL,
    origin {label},
    conversation {label},
    parent {label},
    created BIGINT NOT NULL,
    updated BIGINT NOT NULL,
    waiting_for {label},
    review_at BIGINT,
    approvals TEXT,
    reminders INTEGER NOT NULL,
    refresh_pending BOOLEAN NOT NULL,
    history_length INTEGER NOT NULL,
    next_step BIGINT NOT NULL,
    due BIGINT,
    paused BIGINT,
    erased BOOLEAN NOT NULL,
    title {bytes} NOT NULL,
    resource_url {label},
    latest {bytes},
    summary {bytes},
    PRIMARY KEY (company, id)
){without_rowid};
CREATE INDEX activities_by_age ON activities (company, created);
CREATE INDEX activities_by_agent ON activities (company, agent, status, updated);
CREATE INDEX activities_by_conversation ON activities (company, conversation, created);
CREATE INDEX activities_by_due ON activities (due);
CREATE INDEX activities_by_parent ON activities (company, parent, created);
CREATE INDEX activities_by_review ON activities (company, review_at);
CREATE INDEX activities_by_status ON activities (company, status, updated);

CREATE TABLE activity_history (
    company INTEGER NOT NULL,
    activity {label} NOT NULL,
    number INTEGER NOT NULL,
    time BIGINT NOT NULL,
    kind {label} NOT NULL,
    actor_kind {label} NOT NULL,
    actor {label} NOT NULL,
    update_id {label},
    digest {bytes},
    text {bytes} NOT NULL,
    PRIMARY KEY (company, activity, number)
){without_rowid};
CREATE INDEX activity_history_by_update ON activity_history (company, activity, update_id);

CREATE TABLE agents (
    company INTEGER NOT NULL,
    id {label} NOT NULL,
    name {label} NOT NULL,
    folded_name {label} NOT NULL,
    team {label},
    moved BIGINT,
    created BIGINT NOT NULL,
    retired BIGINT,
    capabilities TEXT NOT NULL,
    sensitive TEXT,
    member_hold {label},
    budget_hold {label},
    status {label} NOT NULL,
    status_since BIGINT,
    reported {label},
    reported_at BIGINT,
    slept_at BIGINT,
    wake_cycle BIGINT NOT NULL,
    cycle_began BIGINT,
    idle_wakes TEXT,
    last_seen BIGINT,
    delivered BIGINT NOT NULL,
    PRIMARY KEY (company, id)
){without_rowid};
CREATE INDEX agents_by_name ON agents (company, folded_name);

CREATE TABLE approvals (
    company INTEGER NOT NULL,
    request_seq BIGINT NOT NULL,
    answer_seq BIGINT,
    id {label} NOT NULL,
    agent {label} NOT NULL,
    activity {label},
    status {label} NOT NULL,
    sent_digest BIGINT NOT NULL,
    requested BIGINT NOT NULL,
    expires BIGINT NOT NULL,
    due BIGINT,
    answered BIGINT,
    answered_by {label},
    PRIMARY KEY (company, request_seq)
){without_rowid};
CREATE INDEX approvals_by_due ON approvals (due);
CREATE UNIQUE INDEX approvals_by_id ON approvals (company, id);
CREATE INDEX approvals_by_status ON approvals (company, status, request_seq, agent);

CREATE TABLE archive_files (
    company INTEGER NOT NULL,
    name {label} NOT NULL,
    audit BOOLEAN NOT NULL,
    earliest BIGINT NOT NULL,
    latest BIGINT NOT NULL,
    first_seq BIGINT NOT NULL,
    last_seq BIGINT NOT NULL,
    events BIGINT NOT NULL,
    text_bytes BIGINT NOT NULL,
    size BIGINT NOT NULL,
    sha256 {label} NOT NULL,
    live BOOLEAN NOT NULL,
    PRIMARY KEY (company, name)
){without_rowid};
CREATE INDEX archive_files_by_latest ON archive_files (company, latest);

CREATE TABLE arrivals (
    company INTEGER NOT NULL,
    way {label} NOT NULL,
    first_at BIGINT NOT NULL,
    PRIMARY KEY (company, way)
){without_rowid};

CREATE TABLE audit_leaves (
    company INTEGER NOT NULL,
    leaf BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    hash {bytes} NOT NULL,
    salt {bytes},
    PRIMARY KEY (company, leaf)
){without_rowid};

CREATE TABLE audit_nodes (
    company INTEGER NOT NULL,
    level INTEGER NOT NULL,
    node BIGINT NOT NULL,
    hash {bytes} NOT NULL,
    PRIMARY KEY (company, level, node)
){without_rowid};

CREATE TABLE audit_origins (
    company INTEGER NOT NULL,
    origin {label} NOT NULL,
    public_key {bytes},
    PRIMARY KEY (company)
){without_rowid};

CREATE TABLE budgets (
    company INTEGER NOT NULL,
    scope {label} NOT NULL,
    id {label} NOT NULL,
    limit_usd TEXT NOT NULL,
    period {label} NOT NULL,
    action {label} NOT NULL,
    period_end BIGINT NOT NULL,
    spent_usd TEXT NOT NULL,
    topped_up_usd TEXT NOT NULL,
    top_ups TEXT NOT NULL,
    level INTEGER NOT NULL,
    breaches INTEGER NOT NULL,
    hold {label},
    PRIMARY KEY (company, scope, id)
){without_rowid};
CREATE INDEX budgets_by_hold ON budgets (company, hold, scope);
CREATE UNIQUE INDEX budgets_by_id ON budgets (company, id);
CREATE INDEX budgets_by_period_end ON budgets (period_end);

CREATE TABLE charges (
    company INTEGER NOT NULL,
    time BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    imported BOOLEAN NOT NULL,
    agent {label},
    team {label},
    model {label},
    task {label},
    run {label},
    tokens BIGINT NOT NULL,
    cost_micros BIGINT NOT NULL,
    cost_picos BIGINT NOT NULL,
    unpriced BIGINT NOT NULL,
    PRIMARY KEY (company, time, seq)
){without_rowid};
CREATE INDEX charges_by_run ON charges (company, run, agent, cost_micros);
CREATE INDEX charges_by_task ON charges (company, task, agent, cost_micros);

CREATE TABLE companies (
    company INTEGER NOT NULL,
    id {label} NOT NULL,
    name {label} NOT NULL,
    created BIGINT NOT NULL,
    last_seq BIGINT NOT NULL,
    audit_size BIGINT NOT NULL,
    access_changes BIGINT NOT NULL,
    hot_days INTEGER NOT NULL,
    archive_days INTEGER NOT NULL,
    audit_days INTEGER,
    legal_hold BOOLEAN NOT NULL,
    PRIMARY KEY (company)
){without_rowid};
CREATE UNIQUE INDEX companies_by_id ON companies (id);

CREATE TABLE conversation_members (
    company INTEGER NOT NULL,
    conversation {label} NOT NULL,
    member {label} NOT NULL,
    PRIMARY KEY (company, conversation, member)
){without_rowid};
CREATE INDEX conversation_members_by_member ON conversation_members (company, member);

CREATE TABLE conversations (
    company INTEGER NOT NULL,
    id {label} NOT NULL,
    agent {label} NOT NULL,
    title {bytes},
    url {label},
    created BIGINT NOT NULL,
    updated BIGINT NOT NULL,
    length INTEGER NOT NULL,
    PRIMARY KEY (company, id)
){without_rowid};
CREATE INDEX conversations_by_agent ON conversations (company, agent, created);

CREATE TABLE event_ids (
    company INTEGER NOT NULL,
    id {bytes} NOT NULL,
    seq BIGINT NOT NULL,
    sent_digest BIGINT NOT NULL,
    stored_digest BIGINT NOT NULL,
    PRIMARY KEY (company, id)
){without_rowid};

CREATE TABLE events (
    company INTEGER NOT NULL,
    seq BIGINT NOT NULL,
    time BIGINT NOT NULL,
    audit BIGINT,
    type {label},
    status {label},
    agent {label},
    team {label},
    actor {label},
    trigger {label},
    model {label},
    task {label},
    run {label},
    tokens BIGINT NOT NULL,
    cost_micros BIGINT NOT NULL,
    cost_picos BIGINT NOT NULL,
    unpriced BIGINT NOT NULL,
    body {bytes} NOT NULL,
    PRIMARY KEY (company, seq)
){without_rowid};

CREATE TABLE hook_runs (
    company INTEGER NOT NULL,
    agent {label} NOT NULL,
    session {label} NOT NULL,
    worker {label} NOT NULL,
    due BIGINT NOT NULL,
    state TEXT NOT NULL,
    PRIMARY KEY (company, agent, session, worker)
){without_rowid};
CREATE INDEX hook_runs_by_due ON hook_runs (due);

CREATE TABLE inbox (
    company INTEGER NOT NULL,
    agent {label} NOT NULL,
    number BIGINT NOT NULL,
    id {label} NOT NULL,
    kind {label} NOT NULL,
    trigger {label},
    activity {label},
    conversation {label},
    text {bytes},
    detail TEXT,
    sender TEXT,
    slot {label},
    created BIGINT NOT NULL,
    leased_until BIGINT NOT NULL,
    attempts INTEGER NOT NULL,
    PRIMARY KEY (company, agent, number)
){without_rowid};
CREATE INDEX inbox_by_activity ON inbox (company, activity);
CREATE INDEX inbox_by_id ON inbox (company, id);
CREATE INDEX inbox_by_slot ON inbox (company, slot);

CREATE TABLE keys (
    company INTEGER NOT NULL,
    id {label} NOT NULL,
    name {label} NOT NULL,
    kind {label} NOT NULL,
    holder {label} NOT NULL,
    prefix {label} NOT NULL,
    hash {bytes} NOT NULL,
    creator {label} NOT NULL,
    created BIGINT NOT NULL,
    last_used BIGINT,
    revoked BIGINT,
    PRIMARY KEY (company, id)
){without_rowid};
CREATE INDEX keys_by_hash ON keys (hash);

CREATE TABLE members (
    company INTEGER NOT NULL,
    id {label} NOT NULL,
    email {label} NOT NULL,
    name {label} NOT NULL,
    role {label} NOT NULL,
    permissions TEXT NOT NULL,
    agents TEXT,
    password_hash {label},
    created BIGINT NOT NULL,
    joined BIGINT,
    removed BIGINT,
    PRIMARY KEY (company, id)
){without_rowid};
CREATE INDEX members_by_email ON members (email);

CREATE TABLE messages (
    company INTEGER NOT NULL,
    id {label} NOT NULL,
    conversation {label} NOT NULL,
    number INTEGER NOT NULL,
    time BIGINT NOT NULL,
    author_kind {label} NOT NULL,
    author {label} NOT NULL,
    erased BOOLEAN NOT NULL,
    text {bytes} NOT NULL,
    PRIMARY KEY (company, id)
){without_rowid};
CREATE INDEX messages_in_order ON messages (company, conversation, number);

CREATE TABLE new_ids (
    company INTEGER NOT NULL,
    seq BIGINT NOT NULL,
    id {bytes} NOT NULL,
    sent_digest BIGINT NOT NULL,
    stored_digest BIGINT NOT NULL,
    PRIMARY KEY (company, seq)
){without_rowid};

CREATE TABLE past_teams (
    company INTEGER NOT NULL,
    agent {label} NOT NULL,
    until BIGINT NOT NULL,
    team {label},
    PRIMARY KEY (company, agent, until)
){without_rowid};

CREATE TABLE prices (
    company INTEGER NOT NULL,
    folded_model {label} NOT NULL,
    model {label} NOT NULL,
    input_usd TEXT NOT NULL,
    cached_usd TEXT,
    output_usd TEXT NOT NULL,
    PRIMARY KEY (company, folded_model)
){without_rowid};

CREATE TABLE retention_runs (
    company INTEGER NOT NULL,
    turn BIGINT NOT NULL,
    traces BOOLEAN NOT NULL,
    due BIGINT,
    succeeded BIGINT,
    archived BIGINT NOT NULL,
    purged BIGINT NOT NULL,
    failed BIGINT,
    failure {bytes},
    PRIMARY KEY (company)
){without_rowid};

CREATE TABLE rollups (
    company INTEGER NOT NULL,
    dimension INTEGER NOT NULL,
    hours INTEGER NOT NULL,
    slot BIGINT NOT NULL,
    label {label} NOT NULL,
    restricted BOOLEAN NOT NULL,
    count BIGINT NOT NULL,
    tokens BIGINT NOT NULL,
    cost_micros BIGINT NOT NULL,
    cost_picos BIGINT NOT NULL,
    unpriced BIGINT NOT NULL,
    PRIMARY KEY (company, dimension, hours, slot, label, restricted)
){without_rowid};

CREATE TABLE saved_queries (
    company INTEGER NOT NULL,
    id {label} NOT NULL,
    name {label} NOT NULL,
    q {bytes} NOT NULL,
    creator {label} NOT NULL,
    created BIGINT NOT NULL,
    PRIMARY KEY (company, id)
){without_rowid};

CREATE TABLE schedules (
    company INTEGER NOT NULL,
    agent {label} NOT NULL,
    id {label} NOT NULL,
    cron {label} NOT NULL,
    timezone {label} NOT NULL,
    name {label},
    text {bytes},
    detail TEXT NOT NULL,
    next_at BIGINT,
    last_at BIGINT,
    PRIMARY KEY (company, agent, id)
){without_rowid};
CREATE INDEX schedules_by_next_at ON schedules (next_at);

CREATE TABLE segments (
    company INTEGER NOT NULL,
    span INTEGER NOT NULL,
    generation INTEGER NOT NULL,
    audit BOOLEAN NOT NULL,
    earliest BIGINT NOT NULL,
    latest BIGINT NOT NULL,
    thinned BIGINT,
    scrubs INTEGER DEFAULT '0' NOT NULL,
    PRIMARY KEY (company, span, generation, audit)
){without_rowid};

CREATE TABLE signoff_events (
    company INTEGER NOT NULL,
    signoff {label} NOT NULL,
    first_seq BIGINT NOT NULL,
    seqs TEXT NOT NULL,
    PRIMARY KEY (company, signoff, first_seq)
){without_rowid};

CREATE TABLE signoffs (
    company INTEGER NOT NULL,
    id {label} NOT NULL,
    action {label} NOT NULL,
    status {label} NOT NULL,
    reason {bytes},
    events INTEGER NOT NULL,
    audit_entries INTEGER NOT NULL,
    activities TEXT NOT NULL,
    messages TEXT NOT NULL,
    requested_by {label} NOT NULL,
    requested BIGINT NOT NULL,
    decided_by {label},
    decided BIGINT,
    finished BIGINT,
    query_digest {bytes},
    PRIMARY KEY (company, id)
){without_rowid};

CREATE TABLE task_titles (
    company INTEGER NOT NULL,
    task {label} NOT NULL,
    title {bytes} NOT NULL,
    time BIGINT NOT NULL,
    PRIMARY KEY (company, task)
){without_rowid};

CREATE TABLE teams (
    company INTEGER NOT NULL,
    id {label} NOT NULL,
    name {label} NOT NULL,
    merged BOOLEAN NOT NULL,
    PRIMARY KEY (company, id)
){without_rowid};

CREATE TABLE thresholds (
    company INTEGER NOT NULL,
    silent_minutes INTEGER NOT NULL,
    loop_wakes INTEGER NOT NULL,
    loop_minutes INTEGER NOT NULL,
    overdue_minutes INTEGER NOT NULL,
    webhook_failures INTEGER NOT NULL,
    PRIMARY KEY (company)
){without_rowid};

CREATE TABLE throttles (
    company INTEGER NOT NULL,
    action {bytes} NOT NULL,
    count INTEGER NOT NULL,
    resets BIGINT NOT NULL,
    PRIMARY KEY (company, action)
){without_rowid};
CREATE INDEX throttles_by_resets ON throttles (resets);

CREATE TABLE tokens (
    company INTEGER NOT NULL,
    hash {bytes} NOT NULL,
    purpose {label} NOT NULL,
    member {label},
    issuer {label},
    expires BIGINT NOT NULL,
    PRIMARY KEY (company, hash)
){without_rowid};
CREATE INDEX tokens_by_expires ON tokens (expires);
CREATE INDEX tokens_by_hash ON tokens (hash);

CREATE TABLE traces (
    company INTEGER NOT NULL,
    sender {label} NOT NULL,
    id {label} NOT NULL,
    due BIGINT NOT NULL,
    state {bytes} NOT NULL,
    PRIMARY KEY (company, sender, id)
){without_rowid};
CREATE INDEX traces_by_due ON traces (due);

CREATE TABLE trigger_ids (
    company INTEGER NOT NULL,
    agent {label} NOT NULL,
    id {label} NOT NULL,
    digest BIGINT NOT NULL,
    expires BIGINT NOT NULL,
    PRIMARY KEY (company, agent, id)
){without_rowid};
CREATE INDEX trigger_ids_by_expires ON trigger_ids (expires);

CREATE TABLE troubles (
    company INTEGER NOT NULL,
    kind {label} NOT NULL,
    id {label} NOT NULL,
    agent {label},
    since BIGINT NOT NULL,
    PRIMARY KEY (company, kind, id)
){without_rowid};

CREATE TABLE webhook_tries (
    company INTEGER NOT NULL,
    webhook {label} NOT NULL,
    number BIGINT NOT NULL,
    outcome TEXT NOT NULL,
    PRIMARY KEY (company, webhook, number)
){without_rowid};

CREATE TABLE webhooks (
    company INTEGER NOT NULL,
    id {label} NOT NULL,
    name {label} NOT NULL,
    url {bytes} NOT NULL,
    secret {label} NOT NULL,
    format {label} NOT NULL,
    q {bytes} NOT NULL,
    query {label},
    creator {label} NOT NULL,
    created BIGINT NOT NULL,
    site_url {bytes} NOT NULL,
    position BIGINT NOT NULL,
    due BIGINT,
    lease {label},
    failures INTEGER NOT NULL,
    failing_since BIGINT,
    error {bytes},
    tries BIGINT NOT NULL,
    delivered BIGINT NOT NULL,
    last_delivered BIGINT,
    PRIMARY KEY (company, id)
){without_rowid};
