//! The sample's files, and what each agent did to them.

pub enum SampleEdit {
    Write(&'static str, &'static str),
    /// Replaces the first text with the second in the file: `(path, old, new)`.
    Replace(&'static str, &'static str, &'static str),
    Delete(&'static str),
}

pub struct SampleChange {
    pub agent: &'static str,
    pub worktree: &'static str,
    pub message: &'static str,
    pub edits: &'static [SampleEdit],
}

pub const POLICY: &str = "block = [\"deploy/prod/**\"]\nconfirm = [\"migrations/**\"]\n";

pub const FILES: &[SampleEdit] = &[
    SampleEdit::Write("README.md", "# Shop\n\nA small web shop. `npm test` runs its tests.\n"),
    SampleEdit::Write(
        "package.json",
        "{\n  \"name\": \"shop\",\n  \"type\": \"module\",\n  \"scripts\": { \"test\": \"node --test\" }\n}\n",
    ),
    SampleEdit::Write(
        ".github/workflows/test.yml",
        "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - uses: actions/checkout@v4\n      - run: npm test\n",
    ),
    SampleEdit::Write("deploy/prod/shop.env", "GATEWAY_URL=https://pay.shop.example\nWORKERS=4\n"),
    SampleEdit::Write(
        "migrations/001_orders.sql",
        "CREATE TABLE orders (\n    id INTEGER PRIMARY KEY,\n    total_cents INTEGER NOT NULL,\n    paid_at TEXT\n);\n",
    ),
    SampleEdit::Write(
        "src/checkout/pay.js",
        r#"import { randomUUID } from "node:crypto";

export class Checkout {
  constructor(gateway, orders) {
    this.gateway = gateway;
    this.orders = orders;
  }

  /** Charges the customer's card, and marks the order as paid. */
  async pay(order) {
    if (order.paidAt) {
      return order;
    }
    const key = randomUUID();
    const payment = await this.gateway.charge(order.totalCents, key);
    return this.orders.markPaid(order.id, payment.at);
  }

  async refund(order) {
    if (!order.paidAt) {
      throw new Error(`Order ${order.id} was never paid`);
    }
    await this.gateway.refund(order.totalCents, order.id);
    return this.orders.markRefunded(order.id);
  }
}
"#,
    ),
    SampleEdit::Write(
        "src/invoice/vat.js",
        r#"const RATES = { standard: 0.2, reduced: 0.05, exempt: 0 };

/** The VAT of an invoice, in cents. */
export function vatOf(lines) {
  let total = 0;
  for (const line of lines) {
    total += Math.round(line.netCents * RATES[line.band]);
  }
  return total;
}
"#,
    ),
    SampleEdit::Write(
        "src/cart/cookie.js",
        r#"/** Carts from before accounts existed live in a cookie. */
export function cartFromCookie(request) {
  const saved = request.cookies.cart;
  return saved ? JSON.parse(saved) : [];
}
"#,
    ),
    SampleEdit::Write(
        "src/cart/load.js",
        r#"import { cartFromCookie } from "./cookie.js";

export async function loadCart(request, db) {
  const lines = cartFromCookie(request);
  return { customer: request.customer, lines };
}
"#,
    ),
    SampleEdit::Write(
        "test/checkout.test.js",
        r#"import assert from "node:assert";
import test from "node:test";
import { Checkout } from "../src/checkout/pay.js";

const orders = { markPaid: (id, paidAt) => ({ id, paidAt }) };

test("a charged order is paid", async () => {
  const gateway = { charge: async () => ({ at: "noon" }) };
  const paid = await new Checkout(gateway, orders).pay({ id: 7, totalCents: 1250 });
  assert.equal(paid.paidAt, "noon");
});
"#,
    ),
];

/// The sample's proposals, in order. The last is the card that opens first.
pub const TASKS: &[SampleChange] = &[
    SampleChange {
        agent: "Claude Code",
        worktree: "shop-carts",
        message: "Keep carts in the database\n\nA cart in a cookie was lost on every other device, and broke at 4 KB.",
        edits: &[
            SampleEdit::Delete("src/cart/cookie.js"),
            SampleEdit::Replace(
                "src/cart/load.js",
                "import { cartFromCookie } from \"./cookie.js\";\n\n",
                "",
            ),
            SampleEdit::Replace(
                "src/cart/load.js",
                "cartFromCookie(request)",
                "await db.all(\"SELECT * FROM cart_lines WHERE customer = ?\", request.customer)",
            ),
            SampleEdit::Write(
                "migrations/002_cart_lines.sql",
                "CREATE TABLE cart_lines (\n    customer INTEGER NOT NULL,\n    sku TEXT NOT NULL,\n    \
                 quantity INTEGER NOT NULL CHECK (quantity > 0),\n    PRIMARY KEY (customer, sku)\n);\n",
            ),
        ],
    },
    SampleChange {
        agent: "Cursor",
        worktree: "shop-vat",
        message: "Round VAT once per invoice\n\nRounding each line left long invoices a few cents off the tax return. \
                  CI now gets the tax service's key, so that a later test can compare totals.",
        edits: &[
            SampleEdit::Replace(
                "src/invoice/vat.js",
                "Math.round(line.netCents * RATES[line.band])",
                "line.netCents * RATES[line.band]",
            ),
            SampleEdit::Replace("src/invoice/vat.js", "return total", "return Math.round(total)"),
            SampleEdit::Replace(
                ".github/workflows/test.yml",
                "      - run: npm test\n",
                "      - run: npm test\n        env:\n          TAX_SERVICE_KEY: ${{ secrets.TAX_SERVICE_KEY }}\n",
            ),
        ],
    },
    SampleChange {
        agent: "Codex",
        worktree: "shop-retry",
        message: "Retry checkout when the gateway times out\n\n\
                  A timeout left the order unpaid although the card was charged. The retry reuses the payment key.",
        edits: &[
            SampleEdit::Replace(
                "src/checkout/pay.js",
                "{ randomUUID } from \"node:crypto\"",
                "{ retry } from \"./retry.js\"",
            ),
            SampleEdit::Replace("src/checkout/pay.js", "randomUUID()", "`order-${order.id}`"),
            SampleEdit::Replace(
                "src/checkout/pay.js",
                "this.gateway.charge(order.totalCents, key)",
                "retry(5, () => this.gateway.charge(order.totalCents, key))",
            ),
            SampleEdit::Write(
                "src/checkout/retry.js",
                r#"import { setTimeout as sleep } from "node:timers/promises";

const FIRST_PAUSE_MS = 200;

/** Calls again after a timeout, pausing twice as long each time. */
export async function retry(tries, call) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await call();
    } catch (error) {
      if (error.code !== "ETIMEDOUT" || attempt === tries) {
        throw error;
      }
      await sleep(FIRST_PAUSE_MS * 2 ** (attempt - 1));
    }
  }
}
"#,
            ),
            SampleEdit::Replace(
                "test/checkout.test.js",
                "\"noon\");\n});\n",
                r#""noon");
});

test("a timeout is retried under the same key", async () => {
  const keys = [];
  const charge = async (cents, key) => {
    if (keys.push(key) === 1) throw Object.assign(new Error(), { code: "ETIMEDOUT" });
    return { at: "noon" };
  };
  await new Checkout({ charge }, orders).pay({ id: 7, totalCents: 1250 });
  assert.deepEqual(keys, ["order-7", "order-7"]);
});
"#,
            ),
        ],
    },
];
