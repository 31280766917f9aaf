// Every style sheet, in cascade order. They are listed here, and not imported by components, so that
// moving or renaming a component cannot change which rule wins.

import "./base.css";
import "./components/components.css";
import "./components/markdown.css";
import "./agents/agents.css";
import "./components/tabs.css";
import "./card/card.css";
import "./feedback/feedback.css";
import "./diff/diff.css";
import "./diff/lines.css";
import "./diff/folds.css";
import "./editing/editing.css";
import "./pull-requests/pull-requests.css";
import "./tasks/tasks.css";
import "./checks/checks.css";
import "./card/findings.css";
import "./card/header.css";
import "./card/overview.css";
import "./inbox/inbox.css";
import "./inbox/rail.css";
import "./keys/keys.css";
import "./policy/policy.css";
import "./inbox/start.css";
import "./components/page.css";
import "./repositories/repositories.css";
import "./activity/activity.css";
