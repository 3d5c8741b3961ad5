import { toast } from "sonner";
import { t } from "@/app/_i18n/t.ts";
import { copyText } from "@/app/_ui/copy-button.tsx";
import { type Place, queryFor, useNavigation } from "../sessions/place.ts";
import { useMay } from "./access.ts";

/** A step or some lines that a link leads to. */
export type Spot = { label: string; place: Partial<Place> };

/** The token follows a #, so it reaches no proxy's log. */
export function shareUrl(token: string, place: Partial<Place> = {}) {
  return `${location.origin}/share${queryFor(place)}#${token}`;
}

export function sessionUrl(id: string, place: Partial<Place> = {}) {
  return `${location.origin}/sessions/${id}${queryFor(place)}`;
}

/** A guest's tab keeps the token that it came by, for signing in and for passing the link on. */
export const guestToken = {
  read: (id: string) => sessionStorage.getItem(`stoa.link.${id}`),
  keep: (id: string, token: string) => sessionStorage.setItem(`stoa.link.${id}`, token),
};

/** The owner is asked who the link is for. Anyone else gets one that gives no more than they were given. */
export function useLinkTo(id: string) {
  const [may, { openDialog }] = [useMay(), useNavigation()];
  return (spot: Spot) => {
    if (may.share) return openDialog({ kind: "share", spot });
    const token = guestToken.read(id);
    const url = token ? shareUrl(token, spot.place) : sessionUrl(id, spot.place);
    if (copyText(url)) toast(t("Copied a link to {label}.", { label: spot.label }));
    else toast(t("Copy this link"), { description: url });
  };
}
