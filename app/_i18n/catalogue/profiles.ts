import type { Entries } from "./entries.ts";

export const profiles: Entries = {
  Profile: ["配置档", "設定檔"],
  Profiles: ["配置档", "設定檔"],
  Replies: ["回复", "回覆"],
  Attachments: ["附件", "附件"],
  "Files and memory": ["文件和记忆", "檔案和記憶"],
  "The default": ["默认", "預設"],
  "Edit the profile": ["编辑配置档", "編輯設定檔"],
  "New profile": ["新建配置档", "新增設定檔"],
  "Not found here, and left out: {names}.": [
    "此处没有以下内容，已略去：{names}。",
    "這裡沒有下列項目，已略去：{names}。",
  ],
  "It opens the system prompt: who the agent is, and how it works.": [
    "位于系统提示词的开头：智能体是谁，如何工作。",
    "位於系統提示詞的開頭：代理是誰、如何工作。",
  ],
  "Approval mode": ["审批模式", "核准模式"],
  "Steps in a turn": ["每轮步数", "每輪步數"],
  Compaction: ["压缩", "壓縮"],
  "Start at, in %": ["起始比例（%）", "起始比例（%）"],
  "Keep the first": ["保留开头条数", "保留開頭則數"],
  "Keep the last": ["保留末尾条数", "保留結尾則數"],
  "Each source's share of what a compaction leaves, in %. One that is over its share is pruned first.": [
    "压缩后各来源所占的份额（%）。超出份额的来源会先被精简。",
    "壓縮後各來源所占的比例（%）。超出比例的來源會先被精簡。",
  ],
  "Offer it to the team": ["提供给团队", "提供給團隊"],
  "Everyone can start sessions with it. Notes and history stay each person's own.": [
    "所有人都可以用它开始会话。笔记和历史仍归各自所有。",
    "所有人都可以用它開始工作階段。筆記和歷程仍屬於各自。",
  ],
  "Profile: {name}": ["配置档：{name}", "設定檔：{name}"],
  "Manage profiles": ["管理配置档", "管理設定檔"],
  "{name} (copy)": ["{name}（副本）", "{name}（副本）"],
  "Built in": ["内置", "內建"],
  "Team, by {name}": ["团队，由 {name} 创建", "團隊，由 {name} 建立"],
  Personal: ["个人", "個人"],
  "A persona with its own models, tools and limits. Each keeps its own notes, and searches only its own past sessions.":
    [
      "拥有自己的模型、工具和限制的角色。每个配置档有各自的笔记，且只搜索自己过去的会话。",
      "擁有自己的模型、工具和限制的角色。每個設定檔有各自的筆記，且只搜尋自己過去的工作階段。",
    ],
  Clone: ["克隆", "複製一份"],
  "Export without secrets": ["导出（不含机密）", "匯出（不含機密）"],
  "Its sessions go on as they are, and the notes that were made under it stay on the Memory page.": [
    "使用它的会话不受影响，在它之下记录的笔记仍保留在记忆页面。",
    "使用它的工作階段不受影響，在它之下記錄的筆記仍保留在記憶頁面。",
  ],
  Engineer: ["工程师", "工程師"],
  "Makes changes, and checks them.": ["进行更改并加以检查。", "進行變更並加以檢查。"],
  "Reviewer|profile": ["评审员", "審查員"],
  "Looks for faults in a change. Asks before it edits or runs anything.": [
    "查找更改中的问题。编辑或运行前会先询问。",
    "找出變更中的問題。編輯或執行前會先詢問。",
  ],
  Researcher: ["研究员", "研究員"],
  "Answers questions from the code and past sessions, with its sources. Only reads.": [
    "根据代码和过去的会话回答问题，并注明出处。只读。",
    "根據程式碼和過去的工作階段回答問題，並註明出處。唯讀。",
  ],
  "Task list": ["任务列表", "任務清單"],
  Questions: ["提问", "提問"],
  "Past sessions": ["过去的会话", "過去的工作階段"],
};
