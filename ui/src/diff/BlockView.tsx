import { LoaderCircle } from "lucide-react";
import { memo } from "react";
import { Button } from "../components/Form";
import { Text } from "../components/Text";
import { rangeLength, type Block } from "./blocks";
import { useDiff } from "./context";
import { FileHeading } from "./FileHeading";
import { FoldedBlock } from "./FoldedBlock";
import { GapBlock } from "./GapBlock";
import { ImagesBlock } from "./ImagesBlock";
import { InlineComments, LinesBlock, MovedEditBlock } from "./LinesBlock";
import { PackagesBlock } from "./PackagesBlock";

/**
 * Estimates a block's height in pixels until it is rendered and measured. The numbers follow diff.css and
 * lines.css, and assume that only long lines wrap.
 */
export function estimateHeight(block: Block): number {
  switch (block.kind) {
    case "heading":
      return 37;
    case "loading":
      return 36;
    case "description":
      return 16 + 20 * block.sentences.length;
    case "fold":
      return 36;
    case "comments":
      return 80 * block.comments.length;
    case "images":
      return 300;
    case "gap":
    case "folded":
      return 26;
    case "packages":
      return 24 * block.packages.length;
    case "moved edit":
      return 20 * block.edit.was.length;
    case "lines": {
      const rowHeight = block.long ? 200 : 20;
      return rowHeight * Math.max(rangeLength(block.rows), rangeLength(block.rightRows ?? block.rows));
    }
  }
}

type Props = { block: Block; onRendered: () => void };

/** Renders one item of the diff's virtual list. */
export const BlockView = memo(function BlockView({ block, onRendered }: Props) {
  const { open } = useDiff();
  const { file } = block;
  switch (block.kind) {
    case "heading":
      return <FileHeading file={file} />;
    case "loading":
      return (
        <p className="file-words waiting">
          <LoaderCircle className="spin" /> Comparing…
        </p>
      );
    case "description":
      return (
        <div className="file-words">
          {block.sentences.map((sentence) => (
            <p key={sentence}>
              <Text oneLine>{sentence}</Text>
            </p>
          ))}
        </div>
      );
    case "fold":
      return (
        <p className="file-words fold">
          {block.summary}
          <Button variant="link" onClick={() => open(file)}>
            Show the diff
          </Button>
        </p>
      );
    case "comments":
      return <InlineComments comments={block.comments} />;
    case "images":
      return <ImagesBlock file={file} />;
    case "gap":
      return <GapBlock block={block} />;
    case "folded":
      return <FoldedBlock block={block} />;
    case "packages":
      return <PackagesBlock packages={block.packages} />;
    case "moved edit":
      return <MovedEditBlock edit={block.edit} />;
    case "lines":
      return <LinesBlock block={block} onRendered={onRendered} />;
  }
});
