"use client";
import { useMutation } from "@tanstack/react-query";
import { useEffect } from "react";
import { Button } from "@/app/_ui/button.tsx";
import { Field, Form } from "@/app/_ui/field.tsx";
import { Card, Standalone } from "@/app/_ui/layout.tsx";
import { Failure } from "@/app/_ui/states.tsx";
import { signIn, useAccount } from "./sign-in.ts";

/** The page that the person was going to, if it is one of ours. */
function destination() {
  const next = new URLSearchParams(location.search).get("next") ?? "";
  return /^\/\w[\w/-]*$/.test(next) ? next : "/";
}

export function SignInPage() {
  const { data: account } = useAccount();
  const attempt = useMutation({
    mutationFn: (value: (name: string) => string) => signIn(value("email"), value("password")),
    onSuccess: () => location.replace(destination()),
    meta: { inline: true },
  });
  useEffect(() => {
    if (account?.needsSetup) location.replace("/setup");
    else if (account?.user) location.replace(destination());
  }, [account]);

  return (
    <Standalone title="Sign in">
      <Card>
        <Form onSubmit={(value) => attempt.mutate(value)}>
          <Field label="Email" name="email" type="email" autoComplete="username" required autoFocus />
          <Field label="Password" name="password" type="password" autoComplete="current-password" required />
          <Failure error={attempt.error} />
          <Button type="submit" look="primary" busy={attempt.isPending || attempt.isSuccess}>
            Sign in
          </Button>
        </Form>
      </Card>
    </Standalone>
  );
}
