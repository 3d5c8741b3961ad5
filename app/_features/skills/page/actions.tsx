import { Archive, Copy, Download, Ellipsis, Users } from "lucide-react";
import Link from "next/link";
import { useRouter } from "next/navigation";
import { toast } from "sonner";
import { t } from "@/app/_i18n/t.ts";
import { buttonClass, IconButton } from "@/app/_ui/button.tsx";
import { ConfirmDelete } from "@/app/_ui/dialog.tsx";
import { Menu, MenuItem } from "@/app/_ui/menu.tsx";
import { download } from "../../connection/download.ts";
import { needsConfirmation, useTRPCClient } from "../../connection/trpc.ts";
import { useArchiving } from "../archiving.ts";
import { useScanned } from "../blocked.tsx";
import { Install } from "../install.tsx";
import { type Card, type Content, skillHref, useRights } from "../queries.ts";

export function Actions({ card, content }: { card: Card; content: Content }) {
  const { id, name, kind } = card;
  const [router, client, { isMember }] = [useRouter(), useTRPCClient(), useRights()];
  const { remove } = useArchiving(card);
  const publish = useScanned({
    send: (more: { replaces?: boolean }) => client.skills.publish.mutate({ id, ...more }),
    anyway: t("Publish anyway"),
    onDone(published) {
      toast(t("{name} is now the team's.", { name }));
      router.replace(skillHref(published.id));
    },
  });
  const mayEdit = card.mayChange && !card.isArchived;
  const mayCopy = isMember && kind !== "offer" && !card.isArchived;
  const copyHref = `/skills/new?${new URLSearchParams({ from: id })}`;
  return (
    <>
      {kind === "offer" && (
        <Install card={card} showsFindings onInstalled={(skill) => router.replace(skillHref(skill))} />
      )}
      {mayCopy && (
        <Link href={mayEdit ? `${skillHref(id)}/edit` : copyHref} className={buttonClass("plain", true)}>
          {mayEdit ? t("Edit") : t("Make my own copy")}
        </Link>
      )}
      <Menu align="end" trigger={<IconButton icon={Ellipsis} label={t("More for {name}", { name })} />}>
        {mayEdit && kind === "personal" && (
          <MenuItem
            icon={Users}
            hint={t("Everyone gets it, and your own goes to the archive.")}
            onSelect={() => publish.run({})}
          >
            {t("Publish to the team")}
          </MenuItem>
        )}
        {mayEdit && kind === "team" && (
          <MenuItem icon={Copy} onSelect={() => router.push(copyHref)}>
            {t("Make my own copy")}
          </MenuItem>
        )}
        <MenuItem icon={Download} onSelect={() => download(`/api${skillHref(id)}/${content.hash}.zip`)}>
          {t("Download")}
        </MenuItem>
        {mayEdit && (
          <MenuItem icon={Archive} danger onSelect={remove}>
            {t("Remove")}
          </MenuItem>
        )}
      </Menu>
      {needsConfirmation(publish.error) && (
        <ConfirmDelete
          title={t("Replace the team's {name}?", { name })}
          verb={t("Replace")}
          busy={false}
          error={null}
          onConfirm={() => publish.run({ replaces: true })}
          onClose={publish.reset}
        >
          {t(
            "The team already has a skill of this name. Yours becomes its latest version for everyone, and the present one stays in its history.",
          )}
        </ConfirmDelete>
      )}
      {publish.dialog}
    </>
  );
}
