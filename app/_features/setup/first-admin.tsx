import { useMutation, useQuery } from "@tanstack/react-query";
import { t } from "@/app/_i18n/t.ts";
import { useHash } from "@/app/_ui/browser-state.ts";
import { Button } from "@/app/_ui/button.tsx";
import { Field, Form } from "@/app/_ui/field.tsx";
import { Card, Standalone } from "@/app/_ui/layout.tsx";
import { Callout, Failure, Pending } from "@/app/_ui/states.tsx";
import { signIn } from "../account/sign-in.ts";
import { useTRPC } from "../connection/trpc.ts";

export function FirstAdmin() {
  const trpc = useTRPC();
  const token = useHash() ?? "";
  const link = useQuery(trpc.account.checkSetupLink.queryOptions({ token }));
  const create = useMutation(
    trpc.account.createFirstAdmin.mutationOptions({
      meta: { inline: true },
      onSuccess: (_, { email, password }) => signIn(email, password).finally(() => location.replace("/setup")),
    }),
  );

  if (link.data === undefined) return <Pending query={link} />;
  if (!link.data && create.isIdle) {
    return (
      <Standalone title={t("Welcome to Stoa")}>
        <Callout tone={token ? "warn" : "info"}>
          {token && `${t("This link is not the current one.")} `}
          {t("To create the first admin, open the one-time link that the server printed when it last started.")}
        </Callout>
      </Standalone>
    );
  }
  return (
    <Standalone title={t("Welcome to Stoa")} lead={t("Create the first admin's account.")}>
      <Card>
        <Form
          onSubmit={(value) =>
            create.mutate({ token, name: value("name"), email: value("email"), password: value("password") })
          }
        >
          <Field label={t.as("person", "Name")} name="name" autoComplete="name" required autoFocus />
          <Field
            label={t("Email")}
            name="email"
            type="email"
            autoComplete="username"
            required
            hint={t("Only for signing in. Stoa sends no mail.")}
          />
          <Field
            label={t("Password")}
            name="password"
            type="password"
            autoComplete="new-password"
            required
            minLength={8}
            hint={t("At least 8 characters.")}
          />
          <Failure error={create.error} />
          <Button type="submit" look="primary" busy={create.isPending || create.isSuccess}>
            {t("Create account")}
          </Button>
        </Form>
      </Card>
    </Standalone>
  );
}
