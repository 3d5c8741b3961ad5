"use client";
import { ScrollText } from "lucide-react";
import { useRouter } from "next/navigation";
import { useEffect } from "react";
import { t } from "@/app/_i18n/t.ts";
import { Button } from "@/app/_ui/button.tsx";
import { Card, Standalone } from "@/app/_ui/layout.tsx";
import { Callout, Pending } from "@/app/_ui/states.tsx";
import { useAccount } from "../account/sign-in.ts";
import { ModelForm } from "../models/model-form.tsx";
import { useModels } from "../models/model-picker.tsx";
import { RuntimeStatus } from "../sandbox/runtime-status.tsx";
import { DemoButton } from "./demo-button.tsx";
import { FirstAdmin } from "./first-admin.tsx";

export function SetupPage() {
  const account = useAccount();
  const router = useRouter();
  const mustSignIn = account.data && !account.data.user?.may.manageSettings && !account.data.needsSetup;
  useEffect(() => {
    if (mustSignIn) router.replace("/sign-in");
  }, [mustSignIn, router]);

  if (!account.data || mustSignIn) return <Pending query={account} />;
  return account.data.user ? <Connect /> : <FirstAdmin />;
}

function Connect() {
  const router = useRouter();
  const [connected] = useModels().data ?? [];
  const leave = () => router.push("/");
  return (
    <Standalone wide title={t("Connect a model")} lead={t("Choose a hosted provider, or a server of your own.")}>
      <div className="grid grid-cols-1 gap-2">
        <RuntimeStatus />
        <Callout icon={ScrollText} action={<DemoButton />}>
          {t.rich(
            "{lead} A scripted one can fix a failing test in a sample repository, with real tools in a real sandbox.",
            { lead: <b className="font-semibold">{t("No model at hand?")}</b> },
          )}
        </Callout>
      </div>
      <Card>
        {connected ? (
          <Callout
            tone="good"
            action={
              <Button look="primary" onClick={leave}>
                {t("Start working")}
              </Button>
            }
          >
            {t.rich("{model} is connected.", { model: <b className="font-semibold">{connected.name}</b> })}
          </Callout>
        ) : (
          <ModelForm onSaved={leave} />
        )}
      </Card>
      {!connected && (
        <Button look="quiet" className="justify-self-center" onClick={leave}>
          {t("Skip for now")}
        </Button>
      )}
    </Standalone>
  );
}
