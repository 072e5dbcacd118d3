"""The first tables. A released step is never edited."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "changes",
        sa.Column("project", _ID, nullable=False),
        sa.Column("seq", sa.BigInteger(), nullable=False),
        sa.Column("id", _ID, nullable=False),
        sa.Column("subject", _ID, nullable=False),
        sa.Column("author", _ID, nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("is_tombstone", sa.Boolean(), nullable=False),
        sa.Column("is_task", sa.Boolean(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("project", "seq", name=op.f("changes_key")),
        sa.UniqueConstraint("id", "project", name=op.f("changes_unique_id_project")),
    )
    op.create_index(op.f("changes_by_subject"), "changes", ["subject"])
    op.create_table(
        "organisations",
        sa.Column("id", _ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("organisations_key")),
    )
    op.create_table(
        "settings",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("settings_key")),
    )
    op.create_table(
        "audit",
        sa.Column("n", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("organisation", _ID, nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["organisation"],
            ["organisations.id"],
            name=op.f("audit_to_organisation"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("n", name=op.f("audit_key")),
    )
    op.create_index(op.f("audit_by_organisation"), "audit", ["organisation"])
    op.create_table(
        "members",
        sa.Column("id", _ID, nullable=False),
        sa.Column("organisation", _ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("folded_name", sa.Text(), nullable=True),
        sa.Column("email", sa.Text(), nullable=True),
        sa.Column("role", sa.Text(), nullable=True),
        sa.Column("password_hash", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["organisation"],
            ["organisations.id"],
            name=op.f("members_to_organisation"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("members_key")),
        sa.UniqueConstraint("email", name=op.f("members_unique_email")),
        sa.UniqueConstraint(
            "organisation", "folded_name", name=op.f("members_unique_organisation_folded_name")
        ),
    )
    op.create_index(op.f("members_by_organisation"), "members", ["organisation"])
    op.create_table(
        "projects",
        sa.Column("id", _ID, nullable=False),
        sa.Column("organisation", _ID, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("folded_name", sa.Text(), nullable=False),
        sa.Column("remote", sa.Text(), nullable=True),
        sa.Column("key_check", sa.Text(), nullable=False),
        sa.Column("head", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["organisation"],
            ["organisations.id"],
            name=op.f("projects_to_organisation"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("projects_key")),
        sa.UniqueConstraint(
            "organisation",
            "kind",
            "folded_name",
            name=op.f("projects_unique_organisation_kind_folded_name"),
        ),
        sa.UniqueConstraint(
            "organisation", "remote", name=op.f("projects_unique_organisation_remote")
        ),
    )
    op.create_index(op.f("projects_by_organisation"), "projects", ["organisation"])
    op.create_table(
        "access",
        sa.Column("project", _ID, nullable=False),
        sa.Column("member", _ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["member"], ["members.id"], name=op.f("access_to_member"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["project"], ["projects.id"], name=op.f("access_to_project"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("project", "member", name=op.f("access_key")),
    )
    op.create_table(
        "forgotten",
        sa.Column("project", _ID, nullable=False),
        sa.Column("id", _ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["project"], ["projects.id"], name=op.f("forgotten_to_project"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("project", "id", name=op.f("forgotten_key")),
    )
    op.create_table(
        "identities",
        sa.Column("issuer", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("member", _ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["member"], ["members.id"], name=op.f("identities_to_member"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("issuer", "subject", name=op.f("identities_key")),
    )
    op.create_index(op.f("identities_by_member"), "identities", ["member"])
    op.create_table(
        "invitations",
        sa.Column("id", _ID, nullable=False),
        sa.Column("code_hash", _ID, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("organisation", _ID, nullable=True),
        sa.Column("creator", _ID, nullable=True),
        sa.Column("member", _ID, nullable=True),
        sa.Column("project", _ID, nullable=True),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["creator"], ["members.id"], name=op.f("invitations_to_creator"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["member"], ["members.id"], name=op.f("invitations_to_member"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["organisation"],
            ["organisations.id"],
            name=op.f("invitations_to_organisation"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["project"], ["projects.id"], name=op.f("invitations_to_project"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("invitations_key")),
        sa.UniqueConstraint("code_hash", name=op.f("invitations_unique_code_hash")),
    )
    op.create_index(op.f("invitations_by_creator"), "invitations", ["creator"])
    op.create_index(op.f("invitations_by_member"), "invitations", ["member"])
    op.create_index(op.f("invitations_by_organisation"), "invitations", ["organisation"])
    op.create_index(op.f("invitations_by_project"), "invitations", ["project"])
    op.create_table(
        "tasks",
        sa.Column("project", _ID, nullable=False),
        sa.Column("id", _ID, nullable=False),
        sa.Column("changed", sa.BigInteger(), nullable=False),
        sa.Column("ticket", sa.Text(), nullable=False),
        sa.Column("held_until", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project"], ["projects.id"], name=op.f("tasks_to_project"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("project", "id", name=op.f("tasks_key")),
    )
    op.create_table(
        "tokens",
        sa.Column("id", _ID, nullable=False),
        sa.Column("member", _ID, nullable=False),
        sa.Column("secret_hash", _ID, nullable=False),
        sa.Column("for_browser", sa.Boolean(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("project", _ID, nullable=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("used_at", sa.Double(), nullable=True),
        sa.Column("expires_at", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["member"], ["members.id"], name=op.f("tokens_to_member"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["project"], ["projects.id"], name=op.f("tokens_to_project"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("tokens_key")),
        sa.UniqueConstraint("secret_hash", name=op.f("tokens_unique_secret_hash")),
    )
    op.create_index(op.f("tokens_by_member"), "tokens", ["member"])
    op.create_index(op.f("tokens_by_project"), "tokens", ["project"])
    op.create_table(
        "usage",
        sa.Column("project", _ID, nullable=False),
        sa.Column("day", sa.Integer(), nullable=False),
        sa.Column("member", _ID, nullable=False),
        sa.Column("pushed", sa.BigInteger(), nullable=False),
        sa.Column("pulled", sa.BigInteger(), nullable=False),
        sa.Column("claims", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["member"], ["members.id"], name=op.f("usage_to_member"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["project"], ["projects.id"], name=op.f("usage_to_project"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("project", "day", "member", name=op.f("usage_key")),
    )
