import { useMutation } from "@tanstack/react-query";
import { Ellipsis, GitFork, History, Link2 } from "lucide-react";
import { useRouter } from "next/navigation";
import { use } from "react";
import { t } from "@/app/_i18n/t.ts";
import { writeStored } from "@/app/_ui/browser-state.ts";
import { IconButton } from "@/app/_ui/button.tsx";
import { Menu, MenuItem } from "@/app/_ui/menu.tsx";
import { SessionId } from "../chat/session-id.ts";
import { useTRPC } from "../connection/trpc.ts";
import { useNavigation } from "../sessions/place.ts";
import { useMay } from "../sharing/access.ts";
import { useLinkTo } from "../sharing/links.ts";

/** For controls that show while their `group` is pointed at, and always where nothing can be. */
export const onHoverClass =
  "opacity-0 pointer-coarse:opacity-100 focus-within:opacity-100 group-hover:opacity-100 aria-expanded:opacity-100";

/** Opens a fork from a message or a step, or from the end. `draft` waits in its composer. */
export function useFork(id: string) {
  const router = useRouter();
  const fork = useMutation(useTRPC().travel.fork.mutationOptions());
  return (seq?: number, draft = "") =>
    fork.isPending ||
    fork.mutateAsync({ id, seq }).then(
      (created) => {
        writeStored(`draft.${created.id}`, draft);
        router.push(`/sessions/${created.id}`);
      },
      () => {},
    );
}

export function StepMenu({ seq }: { seq: number }) {
  const { openDialog } = useNavigation();
  const id = use(SessionId);
  const [fork, linkTo, may] = [useFork(id), useLinkTo(id), useMay()];
  return (
    <Menu
      align="end"
      trigger={<IconButton icon={Ellipsis} label={t("Step actions")} className={`size-6! ${onHoverClass}`} />}
    >
      {may.drive && (
        <MenuItem icon={History} onSelect={() => openDialog({ kind: "rewind", seq, from: "step" })}>
          {t("Rewind to after this step")}
        </MenuItem>
      )}
      {may.fork && (
        <MenuItem icon={GitFork} onSelect={() => fork(seq)}>
          {t("Fork from this step")}
        </MenuItem>
      )}
      <MenuItem icon={Link2} onSelect={() => linkTo({ label: t("this step"), place: { step: { seq } } })}>
        {t("Link to this step")}
      </MenuItem>
    </Menu>
  );
}
