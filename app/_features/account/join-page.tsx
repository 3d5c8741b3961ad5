"use client";
import { useMutation, useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { t } from "@/app/_i18n/t.ts";
import { useHash } from "@/app/_ui/browser-state.ts";
import { Button, buttonClass } from "@/app/_ui/button.tsx";
import { Field, Form } from "@/app/_ui/field.tsx";
import { Card, Standalone } from "@/app/_ui/layout.tsx";
import { Callout, Failure, Loading } from "@/app/_ui/states.tsx";
import { useTRPC, useTRPCClient } from "../connection/trpc.ts";
import { roleInWords } from "./roles.ts";
import { signIn, useAccount } from "./sign-in.ts";
import { ProviderButton } from "./sign-in-page.tsx";

/** Where an invitation or a password reset link leads. */
export function JoinPage() {
  const [token, client] = [useHash(), useTRPCClient()];
  const link = useQuery({
    queryKey: ["invitation", token],
    queryFn: () => client.account.checkInvitation.mutate({ token: token ?? "" }),
    enabled: token !== undefined,
    staleTime: "static",
  });
  const user = useAccount().data?.user;
  const { email = "", role } = link.data ?? {};
  const join = useMutation(
    useTRPC().account.join.mutationOptions({
      meta: { inline: true },
      onSuccess: (_, { password }) => signIn(email, password).finally(() => location.replace("/")),
    }),
  );
  if (link.error) {
    return (
      <Standalone title={t("This link cannot be opened")}>
        <Failure error={link.error} />
        <Link href="/sign-in" className={buttonClass()}>
          {t("Sign in")}
        </Link>
      </Standalone>
    );
  }
  if (!link.data || !token) return <Loading />;
  return (
    <Standalone
      title={role ? t("Join Stoa") : t("Set a new password")}
      lead={
        role
          ? role === "admin"
            ? t("You are invited as an admin.")
            : t("You are invited as a {role}.", { role: roleInWords(role) })
          : t("It ends your other sign-ins and your API tokens.")
      }
    >
      <Card>
        <Form
          onSubmit={(value) =>
            join.mutate({ token, name: role ? value("name") : undefined, password: value("password") })
          }
        >
          {user && !user.isGuest && user.email !== email && (
            <Callout>
              {t("You are signed in as {name}. Going on signs this browser in as {email} instead.", {
                name: user.name,
                email,
              })}
            </Callout>
          )}
          {role && <ProviderButton />}
          <Field label={t("Email")} name="email" autoComplete="username" readOnly value={email} />
          {role && (
            <Field label={t.as("person", "Name")} name="name" autoComplete="name" required maxLength={100} autoFocus />
          )}
          <Field
            label={t("Password")}
            name="password"
            type="password"
            autoComplete="new-password"
            required
            minLength={8}
            hint={t("At least 8 characters.")}
            autoFocus={!role}
          />
          <Failure error={join.error} />
          <Button type="submit" look="primary" busy={join.isPending || join.isSuccess}>
            {role ? t("Create account") : t("Set the password")}
          </Button>
        </Form>
      </Card>
    </Standalone>
  );
}
