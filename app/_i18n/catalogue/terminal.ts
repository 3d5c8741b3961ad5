import type { Entries } from "./entries.ts";

export const terminal: Entries = {
  "Terminal input": ["终端输入", "終端機輸入"],
  Terminals: ["终端", "終端機"],
  "End {name}": ["结束 {name}", "結束 {name}"],
  "New terminal": ["新建终端", "新增終端機"],
  Watching: ["旁观中", "旁觀中"],
  "Hide the terminal": ["隐藏终端", "隱藏終端機"],
  "Starting a terminal": ["正在启动终端", "正在啟動終端機"],
  "No terminal is running. Terminals end when the sandbox sleeps.": [
    "没有运行中的终端。沙箱休眠时终端会结束。",
    "沒有執行中的終端機。沙箱休眠時終端機會結束。",
  ],
  "Start one": ["启动终端", "啟動終端機"],
  "Only me": ["仅自己", "僅限自己"],
  Watched: ["可旁观", "可旁觀"],
  "Those who can comment may watch": ["可评论的人可以旁观", "可留言的人可以旁觀"],
  "Those who can drive may type too": ["可操控的人还可以输入", "可操控的人還可以輸入"],
  "Terminal sharing: {short}": ["终端共享：{short}", "終端機共用：{short}"],
  "They also see what is already in it": ["他们也能看到其中已有的内容", "他們也能看到其中已有的內容"],
  "{keys} leaves": ["按 {keys} 离开", "按 {keys} 離開"],
};
