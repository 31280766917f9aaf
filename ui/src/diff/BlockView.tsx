import { LoaderCircle } from "lucide-react";
import { memo } from "react";
import { Button } from "../components/Form";
import { Text } from "../components/Text";
import { rangeLength, type Block } from "./blocks";
import { useDiff } from "./context";
import { FileHeading } from "./FileHeading";
import { GapBlock } from "./GapBlock";
import { ImagesBlock } from "./ImagesBlock";
import { LinesBlock, InlineComments } from "./LinesBlock";

/** As in diff.css, with nothing wrapped but long lines. A block is measured once it is drawn. */
export function estimateHeight(block: Block): number {
  switch (block.kind) {
    case "heading":
      return 37;
    case "waiting":
      return 36;
    case "words":
      return 16 + 20 * block.words.length;
    case "fold":
      return 36;
    case "notes":
      return 80 * block.comments.length;
    case "images":
      return 300;
    case "gap":
      return 26;
    case "lines":
      return (
        (block.long ? 200 : 20) *
        Math.max(rangeLength(block.rows), rangeLength(block.rightRows ?? block.rows))
      );
  }
}

export const BlockView = memo(function BlockView({
  block,
  onRendered,
}: {
  block: Block;
  onRendered: () => void;
}) {
  const { open } = useDiff();
  const { file } = block;
  switch (block.kind) {
    case "heading":
      return <FileHeading file={file} />;
    case "waiting":
      return (
        <p className="file-words waiting">
          <LoaderCircle className="spin" /> Comparing…
        </p>
      );
    case "words":
      return (
        <div className="file-words">
          {block.words.map((words) => (
            <p key={words}>
              <Text oneLine>{words}</Text>
            </p>
          ))}
        </div>
      );
    case "fold":
      return (
        <p className="file-words fold">
          {block.words}
          <Button variant="link" onClick={() => open(file)}>
            Show the diff
          </Button>
        </p>
      );
    case "notes":
      return <InlineComments comments={block.comments} />;
    case "images":
      return <ImagesBlock file={file} />;
    case "gap":
      return <GapBlock block={block} />;
    case "lines":
      return <LinesBlock block={block} onRendered={onRendered} />;
  }
});
