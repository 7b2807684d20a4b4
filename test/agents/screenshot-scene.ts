// What the manual's screenshots show: sample projects, and what the mock model says and does for each task.

export const PROJECTS = {
  shop: {
    "cart.js":
      "export const total = (items) =>\n  items.reduce((sum, { price, count }) => sum + price * count, 0);\n",
    "package.json": '{ "name": "shop", "type": "module" }\n',
  },
  website: { "index.html": "<h1>Shop</h1>\n" },
};

/** These have had their turn, and are asleep. */
export const EARLIER = [
  [
    "shop",
    "claude",
    "Speed up the search",
    "Why is the product search slow?",
    "It reads every product for each key. An index on `name` mends that.",
  ],
  [
    "shop",
    "codex",
    "Review the coupons",
    "Review the coupon code.",
    "Two coupons can be used on one order. The rest looks right.",
  ],
  [
    "shop",
    "claude",
    "Explain the tax rules",
    "Explain how tax is worked out.",
    "Tax is worked out for each line, by the country of delivery.",
  ],
  ["shop", "codex", "Find unused exports", "Find exports that nothing uses.", "I found none."],
  [
    "website",
    "claude",
    "Check the links",
    "Check the links on the front page.",
    "All links on the front page lead somewhere.",
  ],
  [
    "website",
    "codex",
    "Shorten the headline",
    "Suggest a shorter headline.",
    "How about “Shop less, find more”?",
  ],
  ["website", "claude", "List missing alt texts", "List images without an alt text.", "Every image has one."],
].map(([project, agent, title, prompt, reply]) => ({ project, agent, title, prompt, reply }));

export const WORKING = {
  project: "shop",
  agent: "claude",
  title: "Plan guest checkout",
  prompt: "Plan a checkout for guests.",
  reply:
    "A guest needs three things that an account gives today:\n\n1. An address for the receipt\n2. A cart that outlives the tab\n3. A link to follow the order\n\nI will start with the cart.\n\n",
  isUnfinished: true,
};

export const ASKING = {
  project: "shop",
  agent: "codex",
  title: "Add an index to orders",
  prompt: "Add an index on orders.created_at.",
  steps: [
    { command: "npm run migrate -- add-orders-index", description: "The migration changes the database." },
  ],
};

export const FINISHED = {
  project: "shop",
  agent: "claude",
  title: "Round totals to cents",
  branch: "round-totals",
  flags: ["--allowedTools", "Bash"],
  prompt: "Totals show as 59.9700001. Round them to cents.",
  steps: [
    { command: "sed -i 's|price \\* count|Math.round(price * 100) * count|; s|0);|0) / 100;|' cart.js" },
  ],
  reply:
    "The total now adds whole cents, and divides once at the end. Three items at 19.99 come to **59.97**.",
};

export const QUEUED = {
  project: "website",
  agent: "claude",
  title: "Write the returns page",
  prompt: "Write a page about returns.",
};
