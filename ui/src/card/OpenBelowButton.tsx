import { Button } from "../components/Form";
import { Text } from "../components/Text";
import type { StackPlan } from "./stackPlan";

type Props = NonNullable<StackPlan["obstacle"]> & { disabled: boolean; onClick: () => void };

/** Takes the place of the push button while a card below needs the owner, and leads to that card. */
export function OpenBelowButton({ card, unread, disabled, onClick }: Props) {
  return (
    <Button variant="primary" disabled={disabled} onClick={(event) => event.detail < 2 && onClick()}>
      <span className="open-below">
        {unread ? "Read “" : "Open “"}
        <span className="cut">
          <Text>{card.title}</Text>
        </span>
        ” first
      </span>
    </Button>
  );
}
