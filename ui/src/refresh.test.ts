import { QueryClient, QueryObserver } from "@tanstack/react-query";
import { expect, test } from "vitest";
import { refetchAll } from "./refresh";

test("a change during a first read is seen", async () => {
  const client = new QueryClient();
  let journal = "before";
  const observer = new QueryObserver(client, {
    queryKey: ["journal"],
    queryFn: () => Promise.resolve(journal),
  });
  observer.subscribe(() => undefined);

  journal = "after";
  await refetchAll(client);

  expect(observer.getCurrentResult().data).toBe("after");
});
