import type { Entries } from "./entries.ts";

export const connection: Entries = {
  Notifications: ["通知", "通知"],
  "The upload broke off. Check the connection and try again.": [
    "上传中断。请检查连接后重试。",
    "上傳中斷。請檢查連線後再試一次。",
  ],
  "A proxy in front of Stoa refused the upload ({status}).": [
    "Stoa 前端的代理服务器拒绝了上传（{status}）。",
    "Stoa 前端的 Proxy 伺服器拒絕了上傳（{status}）。",
  ],
};
