import { useMutation, useQuery } from "@tanstack/react-query";
import { Download, FolderInput, GitMerge } from "lucide-react";
import { type ReactNode, use } from "react";
import { Button } from "@/app/_ui/button.tsx";
import { Dialog } from "@/app/_ui/dialog.tsx";
import { plural } from "@/app/_ui/format.ts";
import { Callout, Failure, Pending } from "@/app/_ui/states.tsx";
import { useRefetchOn } from "../changes/use-changes.ts";
import { SessionId } from "../chat/session-id.ts";
import { download } from "../connection/download.ts";
import { type Outputs, useTRPC, useTRPCClient } from "../connection/trpc.ts";
import { useNavigation } from "../sessions/place.ts";
import { CommitForm } from "./commit-form.tsx";

export type ShipStatus = Outputs["ship"]["status"];

export function ShipDialog({ reviewSeq, onClose }: { reviewSeq: number; onClose(): void }) {
  const id = use(SessionId);
  const query = useQuery(useTRPC().ship.status.queryOptions({ id }, { gcTime: 0 }));
  useRefetchOn(reviewSeq, query.refetch);
  const status = query.data;
  return (
    <Dialog wide title="Ship" onClose={onClose}>
      {!status ? (
        <Pending query={query} />
      ) : (
        <div className="grid grid-cols-1 gap-4">
          <Caveats status={status} onClose={onClose} />
          {status.canCommit && <CommitForm status={status} refresh={query.refetch} />}
          <OtherWays status={status} />
        </div>
      )}
    </Dialog>
  );
}

function Caveats({
  status: { pendingCount, acceptedCount, conflicts, check },
  onClose,
}: {
  status: ShipStatus;
  onClose(): void;
}) {
  const id = use(SessionId);
  const { review, sessions } = useTRPCClient();
  const { go } = useNavigation();
  const acceptAll = useMutation({
    async mutationFn() {
      const { files } = await review.list.query({ id, scope: "pending" });
      await review.accept.mutate({ id, scope: "pending", files: files.map(({ path, key }) => ({ path, key })) });
    },
  });
  const text = `Resolve the merge conflicts in ${conflicts.join(", ")}. Keep the intent of both sides, and remove the markers.`;
  const delegate = useMutation({ mutationFn: () => sessions.send.mutate({ id, text }), onSuccess: onClose });
  const toReview = (
    <Button
      small
      onClick={() => {
        onClose();
        go({ pane: "changes", scope: "pending" });
      }}
    >
      Review
    </Button>
  );
  if (conflicts.length > 0) {
    const ask = (
      <Button small busy={delegate.isPending} onClick={() => delegate.mutate()}>
        Ask the agent to resolve them
      </Button>
    );
    return (
      <Callout
        tone="warn"
        action={
          <>
            {toReview}
            {ask}
          </>
        }
      >
        The last update left conflicts in {conflicts.join(", ")}. Resolve and accept them before you commit.
      </Callout>
    );
  }
  const accept = (
    <Button small busy={acceptAll.isPending} onClick={() => acceptAll.mutate()}>
      Accept all
    </Button>
  );
  return (
    <>
      {pendingCount > 0 && (
        <Callout
          action={
            <>
              {toReview}
              {accept}
            </>
          }
        >
          Only accepted changes are committed. {plural(pendingCount, "file")} {pendingCount === 1 ? "has" : "have"}{" "}
          changes that are not accepted yet.
        </Callout>
      )}
      {pendingCount + acceptedCount === 0 && <Callout>Nothing has changed in this session yet.</Callout>}
      {check && check.state !== "passed" && acceptedCount > 0 && (
        <Callout tone="warn">
          The check <code>{check.command}</code>{" "}
          {check.state === "failed" ? "failed when it last ran" : "has not passed on these files"}.
        </Callout>
      )}
    </>
  );
}

function OtherWays({ status: { repository, folder, acceptedCount, pendingCount } }: { status: ShipStatus }) {
  const id = use(SessionId);
  const trpc = useTRPC();
  const meta = { inline: true };
  const update = useMutation(trpc.ship.update.mutationOptions({ meta }));
  const apply = useMutation(trpc.ship.applyToFolder.mutationOptions({ meta }));
  const hasChanges = acceptedCount + pendingCount > 0;
  return (
    <div className="grid grid-cols-1 gap-2.5 border-t pt-4">
      {repository?.branch && (
        <Way label={`Merge in what is new on ${repository.branch}`}>
          <Button small busy={update.isPending} onClick={() => update.mutate({ id })}>
            {!update.isPending && <GitMerge className="size-3.5!" />}
            Update from {repository.branch}
          </Button>
        </Way>
      )}
      <Failure error={update.error} />
      {update.data?.conflicts.length === 0 && (
        <Callout tone="good">
          {update.data.changed === 0 ? "Already up to date." : `Merged ${plural(update.data.changed, "changed file")}.`}
          {update.data.refused.map(({ path, reason }) => `\nLeft ${path} as it is: ${reason}.`)}
        </Callout>
      )}
      {folder && (
        <Way label={`Apply to ${folder}`}>
          <Button
            small
            disabled={acceptedCount === 0 || apply.isPending}
            onClick={() => apply.mutate({ id, which: "accepted" })}
          >
            <FolderInput className="size-3.5!" />
            Apply accepted
          </Button>
          <Button small disabled={!hasChanges || apply.isPending} onClick={() => apply.mutate({ id, which: "all" })}>
            Apply all
          </Button>
        </Way>
      )}
      <Failure error={apply.error} />
      {apply.data && (
        <Callout tone={apply.data.refused.length > 0 ? "warn" : "good"}>
          Applied {plural(apply.data.applied.length, "file")}.
          {apply.data.refused.map(({ path, reason }) => `\nLeft out ${path}: ${reason}.`)}
        </Callout>
      )}
      <Way label="Download">
        <Button
          small
          disabled={acceptedCount === 0}
          onClick={() => download(`/api/sessions/${id}/patch?which=accepted`)}
        >
          <Download className="size-3.5!" />
          Patch of accepted
        </Button>
        <Button small disabled={!hasChanges} onClick={() => download(`/api/sessions/${id}/patch?which=all`)}>
          Patch of all
        </Button>
        <Button small onClick={() => download(`/api/sessions/${id}/archive`)}>
          Workspace as zip
        </Button>
      </Way>
    </div>
  );
}

function Way({ label, children }: { label: string; children: ReactNode }) {
  return (
    <div className="flex flex-wrap items-center gap-2">
      <span className="wrap-anywhere mr-auto text-soft">{label}</span>
      {children}
    </div>
  );
}
