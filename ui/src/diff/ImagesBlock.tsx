import { useEffect, useRef, useState } from "react";
import type { Entry } from "../backend";
import { formatSize } from "../format";
import type { DiffFile } from "./blocks";
import { useDiff } from "./context";
import { useImage } from "./queries";

/** Shows a changed image before and after. */
export function ImagesBlock({ file: { change, outline } }: { file: DiffFile }) {
  const { old: oldEntry, new: newEntry } = change;
  return (
    <div className="images">
      {oldEntry && (
        <ImagePreview
          side={oldEntry}
          tone="bad"
          name={newEntry ? "Before" : "Deleted"}
          bytes={outline?.old_bytes ?? 0}
        />
      )}
      {newEntry && (
        <ImagePreview
          side={newEntry}
          tone="good"
          name={oldEntry ? "After" : "Added"}
          bytes={outline?.new_bytes ?? 0}
        />
      )}
    </div>
  );
}

type ImagePreviewProps = { side: Entry; tone: "good" | "bad"; name: string; bytes: number };

/**
 * Draws one side of an image on a canvas, so that untrusted content never gets a URL or is loaded as a
 * document.
 */
function ImagePreview({ side, tone, name, bytes }: ImagePreviewProps) {
  const content = useImage(useDiff().source, side);
  const canvas = useRef<HTMLCanvasElement>(null);
  const [dimensions, setDimensions] = useState("");
  useEffect(() => {
    if (content === undefined) return;
    const blob = new Blob([Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0))]);
    createImageBitmap(blob).then(
      (bitmap) => {
        const { width, height } = bitmap;
        if (canvas.current) {
          canvas.current.width = width;
          canvas.current.height = height;
          canvas.current.getContext("2d")?.drawImage(bitmap, 0, 0);
        }
        bitmap.close();
        setDimensions(`${width} × ${height} · `);
      },
      () => setDimensions("cannot be drawn · "),
    );
  }, [content]);
  return (
    <figure className={tone}>
      <div>
        <canvas ref={canvas} width={0} height={0} role="img" aria-label={`The image: ${name}`} />
      </div>
      <figcaption>
        <strong>{name}</strong> {dimensions}
        {formatSize(bytes)}
      </figcaption>
    </figure>
  );
}
