"""The invented history in examples/projects: a web shop and a home server. `python examples/make.py` rewrites it."""

import sys
from pathlib import Path

from recorder import Session

SHOP, LAB = "/home/dev/bookshop", "/home/dev/homelab"
OPUS, SONNET, HAIKU = "claude-opus-4-6", "claude-sonnet-4-6", "claude-haiku-4-5-20251001"
PYTEST = "uv run pytest -q"
NO_DATABASE = """
    E   psycopg.OperationalError: connection failed: Connection refused
    ERROR tests/test_orders.py::test_pending_order_is_stored
    1 error in 0.41s
"""


def create_bead(s: Session, bead: str, title: str, options: str) -> None:
    s.bash(
        f'bd create "{title}" {options}', f"✓ Created issue: {bead}\n  Title: {title}\n  Priority: P2\n  Status: open"
    )


def start_bead(s: Session, bead: str) -> None:
    s.bash(f"bd update {bead} --status in_progress", f"✓ Updated issue: {bead}")


def close_bead(s: Session, bead: str, reason: str) -> None:
    s.bash(f'bd close {bead} --reason "{reason}"', f"✓ Closed {bead}: {reason}")


def note(s: Session, bead: str, text: str) -> None:
    s.bash(f'bd comments add {bead} "{text}"', f"Comment added to {bead}")


def tests_pass(s: Session, count: int) -> None:
    s.bash(PYTEST, f"{'.' * count}\n{count} passed in 0.{count + 40}s")


def cart_totals() -> Session:
    """An epic is planned; a failing test is fixed by an edit; the agent is corrected."""
    s = Session("Cart totals in cents", SHOP, "2026-09-08T09:10:00", OPUS)
    s.prompt(
        "Break spec.md into beads and start with the cart total. Always keep money in integer cents, never floats."
    )
    create_bead(s, "shop-k3f", "Checkout", "-t epic")
    create_bead(s, "shop-k3f.1", "Cart total and shipping", "-t task --parent shop-k3f")
    create_bead(s, "shop-k3f.2", "Discount codes", "-t task --parent shop-k3f")
    create_bead(s, "shop-k3f.3", "Take payments", "-t task --parent shop-k3f")
    start_bead(s, "shop-k3f.1")
    s.write(
        "shop/cart.py",
        '''
        FREE_SHIPPING_CENTS = 5000


        def cart_total(items):
            """The total in whole cents."""
            return sum(int(item.price * 100) * item.quantity for item in items)


        def shipping(order_cents):
            return 0 if order_cents >= FREE_SHIPPING_CENTS else 395
        ''',
    )
    s.refused("pip install pytest", "Don't use pip in this repo, use uv add instead.")
    s.bash("uv add --dev pytest", "Installed 1 package in 12ms\n + pytest==8.4.1")
    failure = """
        E   AssertionError: assert 1998 == 1999
        FAILED tests/test_cart.py::test_cart_total
        1 failed, 5 passed in 0.31s
    """
    s.bash(PYTEST, failure, code=1)
    s.say("The root cause is that `int(item.price * 100)` truncates, because 19.99 has no exact binary representation.")
    s.edit("shop/cart.py", "int(item.price * 100)", "round(item.price * 100)")
    tests_pass(s, 6)
    note(s, "shop-k3f.1", "LEARNED: The catalogue feed gives prices as floats, so round them to cents on the way in.")
    s.commit(
        "Add the cart total and free shipping",
        "Prices are rounded per item rather than per cart, because the invoice must add up line by line.",
        files=3,
    )
    close_bead(s, "shop-k3f.1", "Totals are in cents and shipping is free from 5000")
    s.push("example/bookshop")
    return s


def backups() -> Session:
    """Work on a remote host, with a risky command."""
    s = Session("Nightly backup fails on the Unraid server", LAB, "2026-09-19T18:30:00", SONNET)
    s.prompt("The nightly appdata backup on my Unraid server has failed since Tuesday. Can you find out why?")
    s.bash("ssh root@tower 'tail -n 2 /var/log/backup.log'", "zip I/O error: No space left on device")
    s.bash(
        "ssh root@tower 'df -h /mnt/cache'",
        "Filesystem      Size  Used Avail Use%\n/dev/nvme0n1p1  466G  466G     0 100%",
    )
    s.say("I found that `backup.sh` stages its archives on `/mnt/cache`, which the Unraid mover never empties.")
    s.bash("ssh root@tower 'rm -rf /mnt/cache/staging'")
    s.edit("backup.sh", "STAGING=/mnt/cache/staging", "STAGING=/mnt/user/backups/staging")
    s.bash(
        "scp backup.sh root@tower:/boot/config/scripts/ && ssh root@tower 'bash /boot/config/scripts/backup.sh'", "done"
    )
    s.bash(
        "ssh root@tower 'unzip -t /mnt/user/backups/appdata.zip'",
        "No errors detected in compressed data of appdata.zip.",
    )
    s.commit("Stage backups on the array", "The cache drive filled up because staged archives were never moved off it.")
    s.say("The solution is to stage the archives under `/mnt/user/backups`, so that they land on the array.")
    s.prompt("Good. From now on, always ask me before deleting anything on tower.")
    s.say("Understood.")
    return s


def discount_codes() -> Session:
    """A question is answered, the correction comes again, and an edit follows the last test."""
    s = Session("Discount codes", SHOP, "2026-09-30T13:05:00", SONNET)
    s.prompt("Next is shop-k3f.2, the discount codes.")
    start_bead(s, "shop-k3f.2")
    s.ask(
        "Should several discount codes combine on one order?",
        {"One code per order": "The latest code replaces the earlier one", "Combine them": "Percentages multiply"},
        "One code per order",
    )
    s.write(
        "shop/discounts.py",
        '''
        class ExpiredCode(ValueError):
            """The discount code has expired and is rejected."""


        def apply_discount(cart_total, code, today):
            if code.expires_on < today:
                raise ExpiredCode(code.name)
            return cart_total - cart_total * code.percentage // 100
        ''',
    )
    s.bash("pip install freezegun", "Successfully installed freezegun-1.5.5")
    s.prompt("No, don't use pip in this repo. Use uv add instead.")
    s.bash("uv add --dev freezegun", "Installed 1 package in 9ms\n + freezegun==1.5.5")
    tests_pass(s, 11)
    s.edit(
        "shop/cart.py", "def shipping(order_cents):", 'def shipping(order_cents):\n    """Judged after the discount."""'
    )
    note(s, "shop-k3f.2", "DECISION: Free shipping is judged after the discount, so a code can bring the fee back.")
    s.commit("Add percentage discount codes", files=3)
    close_bead(s, "shop-k3f.2", "Codes apply once and expire")
    s.push("example/bookshop")
    return s


def payments() -> Session:
    """An approved plan loses its last step; a subagent explores; the spec is departed from twice."""
    s = Session("Take payments", SHOP, "2026-10-13T08:40:00", OPUS)
    s.prompt("Plan shop-k3f.3, taking payments, and then build it.")
    start_bead(s, "shop-k3f.3")
    explorer = s.delegate(
        "Survey the storage code", "Find out how this app stores data and which services it runs.", HAIKU
    )
    explorer.read("compose.yaml", "services:\n  db:\n    image: postgres:17\n    ports: ['5433:5432']")
    explorer.read("shop/db.py", "import psycopg\n\n\ndef connect():\n    return psycopg.connect(DATABASE_URL)")
    s.collect(explorer, "Postgres is the only service. Note that `compose.yaml` publishes it on port 5433, not 5432.")
    s.approved_plan(
        """
        # Take payments

        1. Create `shop/orders.py` with `save_pending_order`.
        2. Create `shop/payments.py` with `charge`, which calls the gateway.
        3. Add `refund_order` to `shop/refunds.py` for cancelled orders.
        """
    )
    s.say("I'll store pending orders in Postgres instead of Redis, because an order must survive a restart.")
    s.write(
        "shop/orders.py",
        '''
        def save_pending_order(db, order):
            """Store a pending order in Postgres."""
            db.execute("insert into pending_orders values (%s, %s)", (order.id, order.cents))
        ''',
    )
    s.write(
        "shop/payments.py",
        """
        PAYMENT_TIMEOUT = 30


        def charge(gateway, order):
            return gateway.post("/payments", json={"cents": order.cents}, timeout=PAYMENT_TIMEOUT)
        """,
    )
    s.bash(PYTEST, NO_DATABASE, code=1)
    s.bash("docker compose up -d db", " Container bookshop-db-1  Started")
    tests_pass(s, 17)
    s.commit(
        "Take payments", "Pending orders go to Postgres instead of Redis, because they must survive a restart.", files=2
    )
    close_bead(s, "shop-k3f.3", "Orders are stored and charged")
    s.push("example/bookshop")
    return s


def webhook() -> Session:
    """A feature branch ends in a pull request, which is merged after a break; the database error is back."""
    s = Session("Orders are marked paid twice", SHOP, "2026-10-27T10:20:00", OPUS)
    s.prompt("Some orders are marked paid twice. Fix it on a branch and open a pull request.")
    s.bash("git checkout -b fix/duplicate-webhooks", "Switched to a new branch 'fix/duplicate-webhooks'")
    s.branch = "fix/duplicate-webhooks"
    handler = "def payment_webhook(db, event):\n    mark_paid(db, event.order_id)"
    s.read("shop/webhooks.py", handler)
    s.say("It turns out that the gateway resends a webhook event whenever our reply takes longer than five seconds.")
    guard = "    if already_seen(db, event.id):\n        return  # Ignore a repeated event.\n    mark_paid"
    s.edit("shop/webhooks.py", handler, handler.replace("    mark_paid", guard))
    s.edit("shop/orders.py", 'values (%s, %s)"', 'values (%s, %s) on conflict do nothing"')
    s.bash(PYTEST, NO_DATABASE, code=1)
    s.bash("docker compose up -d db", " Container bookshop-db-1  Started")
    tests_pass(s, 19)
    s.bash("uv run ruff check .", "All checks passed!")
    why = "The gateway delivers each event at least once, so the webhook must be idempotent."
    s.commit("Ignore webhook events already seen", why, files=2)
    pushed = "To github.com:example/bookshop.git\n * [new branch]      fix/duplicate-webhooks -> fix/duplicate-webhooks"
    s.bash("git push -u origin fix/duplicate-webhooks", pushed, gitOperation={"push": {"branch": s.branch}})
    s.pull_request("Ignore webhook events already seen", why, "example/bookshop", 12)
    s.leave(hours=3)
    s.prompt("The review is in. Merge it.")
    s.bash("gh pr merge 12 --squash", "✓ Squashed and merged pull request example/bookshop#12")
    return s


def certificates() -> Session:
    """A fix on the server that the same check then proves."""
    s = Session("Renew the proxy's certificate", LAB, "2026-11-07T16:00:00", SONNET)
    s.prompt("The photo library on the Unraid box shows a certificate warning. Please sort it out.")
    check = "curl -sS https://photos.home.example/health"
    s.bash(check, "curl: (60) SSL certificate problem: certificate has expired", code=60)
    s.bash("ssh root@tower 'docker logs --tail 1 caddy'", "challenge failed: timeout during connect on port 80")
    s.say("The problem is that the router blocks port 80, so the HTTP challenge can never reach Caddy.")
    s.edit("Caddyfile", "photos.home.example {", "photos.home.example {\n\ttls {\n\t\tdns rfc2136\n\t}")
    s.bash("scp Caddyfile root@tower:/mnt/user/appdata/caddy/ && ssh root@tower 'docker restart caddy'", "caddy")
    s.bash(check, "ok")
    s.commit("Renew certificates by DNS challenge", "The router blocks port 80, so the HTTP challenge cannot succeed.")
    s.say("LEARNED: Caddy on tower reads its Caddyfile only at start, so restart the container after each change.")
    return s


def search() -> Session:
    """Work that ends with its tests failing."""
    s = Session("Search titles without accents", SHOP, "2026-11-18T14:45:00", SONNET)
    s.prompt("Searching for 'cafe' should also find 'Café'. Track it as a bead.")
    create_bead(s, "shop-9qd", "Search ignores accents", "-t bug")
    start_bead(s, "shop-9qd")
    s.edit("shop/search.py", "where title ilike %s", "where unaccent(title) ilike unaccent(%s)")
    s.bash(PYTEST, NO_DATABASE, code=1)
    s.bash("docker compose up -d db", " Container bookshop-db-1  Started")
    missing = """
        E   psycopg.errors.UndefinedFunction: function unaccent(text) does not exist
        FAILED tests/test_search.py::test_accents
        1 failed, 19 passed in 0.72s
    """
    s.bash(PYTEST, missing, code=1)
    s.edit("shop/search.py", "where unaccent(title)", "where public.unaccent(title)")
    s.bash(PYTEST, missing, code=1)
    s.say("The test still fails because the `unaccent` extension can only be installed by a Postgres superuser.")
    return s


def shipping_fee() -> Session:
    """A small task with no bead, and a standing preference."""
    s = Session("Raise the shipping fee", SHOP, "2026-11-26T11:15:00", HAIKU)
    s.prompt("Raise the shipping fee to 450 cents. I prefer short commit subjects in the imperative, with no prefix.")
    s.edit("shop/cart.py", "else 395", "else 450")
    s.bash("uv run pytest -q tests/test_cart.py", "......\n6 passed in 0.12s")
    s.bash("uv run ruff check .", "All checks passed!")
    s.commit("Raise the shipping fee")
    return s


if __name__ == "__main__":
    projects = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "projects"
    for story in (cart_totals, backups, discount_codes, payments, webhook, certificates, search, shipping_fee):
        story().save(projects)
