import { LoaderCircle } from "lucide-react";
import { memo } from "react";
import { Button } from "../components/Form";
import { Text } from "../components/Text";
import { length, type Block } from "./blocks";
import { useDiff } from "./context";
import { FileHeading } from "./FileHeading";
import { Gap } from "./Gap";
import { Images } from "./Images";
import { Lines, Notes } from "./Lines";

/** As in diff.css, with nothing wrapped but long lines. A block is measured once it is drawn. */
export function height(block: Block): number {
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
      return 80 * block.notes.length;
    case "images":
      return 300;
    case "gap":
      return 26;
    case "lines":
      return (block.long ? 200 : 20) * Math.max(length(block.rows), length(block.beside ?? block.rows));
  }
}

export const BlockView = memo(function BlockView({ block, onDrawn }: { block: Block; onDrawn: () => void }) {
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
          <Button look="link" onClick={() => open(file)}>
            Show the diff
          </Button>
        </p>
      );
    case "notes":
      return <Notes notes={block.notes} />;
    case "images":
      return <Images file={file} />;
    case "gap":
      return <Gap block={block} />;
    case "lines":
      return <Lines block={block} onDrawn={onDrawn} />;
  }
});
