import { TriangleAlert } from "lucide-react";
import type { PackageChange, PackageWarning } from "../backend";
import { Text } from "../components/Text";

function describeWarning(warning: PackageWarning): string {
  switch (warning.kind) {
    case "source": {
      const to = warning.to || "the project itself";
      return warning.from === null
        ? `Comes from ${to}, unlike the packages that were there.`
        : `The source changes from ${warning.from || "the project itself"} to ${to}.`;
    }
    case "checksum":
      return "The checksum changes or is removed, although the version stays.";
    case "install_script":
      return "Runs a script when it is installed.";
  }
}

function describeVersions({ old_version, new_version }: PackageChange): [verb: string, versions: string] {
  if (old_version === null) return ["Added", new_version ?? ""];
  if (new_version === null) return ["Removed", old_version];
  if (old_version === new_version)
    return ["Details", `${new_version} keeps its version, but its entry changes`];
  return ["Changed", `${old_version} → ${new_version}`];
}

/** Some of the packages that a lock file adds, removes and changes. */
export function PackagesBlock({ packages }: { packages: PackageChange[] }) {
  return (
    <ul className="packages">
      {packages.map((change, index) => {
        const [verb, versions] = describeVersions(change);
        return (
          <li key={index} className={change.warning ? "warned" : undefined}>
            <span className={verb.toLowerCase()}>{verb}</span>
            <span>
              <code>
                <Text oneLine>{change.name || "The project"}</Text>
              </code>{" "}
              <Text oneLine>{versions}</Text>
              {change.warning && (
                <strong>
                  <TriangleAlert /> <Text oneLine>{describeWarning(change.warning)}</Text>
                </strong>
              )}
            </span>
          </li>
        );
      })}
    </ul>
  );
}
