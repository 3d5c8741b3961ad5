import type { Entries } from "./entries.ts";

export const preview: Entries = {
  "Nothing is listening": ["没有程序在监听", "沒有程式在監聽"],
  "The sandbox is asleep": ["沙箱已休眠", "沙箱已休眠"],
  "Start a web server in the terminal, or ask the agent to. It shows here as soon as it listens on a port.": [
    "在终端中启动 Web 服务器，或让智能体来启动。它一开始监听端口，就会显示在这里。",
    "在終端機中啟動網頁伺服器，或請代理啟動。它一開始監聽連接埠，就會顯示在這裡。",
  ],
  "Open the terminal": ["打开终端", "開啟終端機"],
  "Port: {port}": ["端口：{port}", "連接埠：{port}"],
  Path: ["路径", "路徑"],
  "Go to a path, such as /about": ["转到路径，如 /about", "前往路徑，例如 /about"],
  Reload: ["重新加载", "重新載入"],
  "Open in a new tab": ["在新标签页中打开", "在新分頁中開啟"],
  "Previews use names under localhost, which lead to this server only from its own machine. An admin can set STOA_PREVIEW_DOMAIN to a domain whose subdomains point here.":
    [
      "预览使用 localhost 下的域名，只有在服务器本机上才能访问。管理员可以将 STOA_PREVIEW_DOMAIN 设为子域名指向此处的域名。",
      "預覽使用 localhost 底下的名稱，只有在伺服器本機上才能連到。管理員可以將 STOA_PREVIEW_DOMAIN 設為子網域指向此處的網域。",
    ],
  "Preview of port {port}": ["端口 {port} 的预览", "連接埠 {port} 的預覽"],
};
