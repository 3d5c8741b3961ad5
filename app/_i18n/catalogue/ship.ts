import type { Entries } from "./entries.ts";

export const ship: Entries = {
  Shipped: ["已交付", "已交付"],
  "Committed {commit} {message}": ["已提交 {commit} {message}", "已提交 {commit} {message}"],
  "Pushed {commit} to {branch}": ["已将 {commit} 推送到 {branch}", "已將 {commit} 推送到 {branch}"],
  "Pull request #{number}": ["拉取请求 #{number}", "提取要求 #{number}"],
  "{count} files to commit": ["{count} 个文件待提交", "{count} 個檔案待提交"],
  "Commit message": ["提交信息", "提交訊息"],
  "This pushes straight to {branch}.": ["这将直接推送到 {branch}。", "這會直接推送到 {branch}。"],
  "Title and description of the pull request": ["拉取请求的标题和描述", "提取要求的標題和說明"],
  Description: ["描述", "說明"],
  Commit: ["提交", "提交"],
  "Commit and push": ["提交并推送", "提交並推送"],
  "Open a pull request": ["创建拉取请求", "建立提取要求"],
  "Your own access tokens, for private repositories, pushing and pull requests. They stay on the server: a sandbox never sees one.":
    [
      "你自己的访问令牌，用于私有仓库、推送和拉取请求。它们只留在服务器上，沙箱永远看不到。",
      "你自己的存取權杖，用於私人儲存庫、推送和提取要求。它們只會留在伺服器上，沙箱永遠看不到。",
    ],
  "token saved for {username}": ["已保存 {username} 的令牌", "已儲存 {username} 的權杖"],
  "token saved": ["已保存令牌", "已儲存權杖"],
  "Remove the token for {origin}": ["移除 {origin} 的令牌", "移除 {origin} 的權杖"],
  "Or the address of any repository on it.": [
    "也可以填写该主机上任一仓库的地址。",
    "也可以填寫該主機上任一儲存庫的網址。",
  ],
  "User name": ["用户名", "使用者名稱"],
  "Only for a host that asks for one.": ["仅在主机要求时填写。", "僅在主機要求時填寫。"],
  "Access token for {host}": ["{host} 的访问令牌", "{host} 的存取權杖"],
  "GitHub: write access to contents and pull requests, and to workflows if you change any. GitLab: the api scope. Gitea: write access to repositories.":
    [
      "GitHub：contents 和 pull requests 的写权限；如需修改工作流，还需 workflows 的写权限。GitLab：api 范围。Gitea：仓库的写权限。",
      "GitHub：contents 和 pull requests 的寫入權限；如需修改工作流程，還需 workflows 的寫入權限。GitLab：api 範圍。Gitea：儲存庫的寫入權限。",
    ],
  "Save the token": ["保存令牌", "儲存權杖"],
  "Resolve the merge conflicts in {conflicts}. Keep the intent of both sides, and remove the markers.": [
    "请解决 {conflicts} 中的合并冲突。保留双方的意图，并删除冲突标记。",
    "請解決 {conflicts} 中的合併衝突。保留雙方的意圖，並移除衝突標記。",
  ],
  Review: ["评审", "審查"],
  "Ask the agent to resolve them": ["让智能体解决", "請代理解決"],
  "The last update left conflicts in {conflicts}. Resolve and accept them before you commit.": [
    "上次更新在 {conflicts} 中留下了冲突。请先解决并接受，再提交。",
    "上次更新在 {conflicts} 中留下了衝突。請先解決並接受，再提交。",
  ],
  "Only accepted changes are committed. {count} files have changes that are not accepted yet.": [
    "只会提交已接受的变更。{count} 个文件还有尚未接受的变更。",
    "只會提交已接受的變更。{count} 個檔案還有尚未接受的變更。",
  ],
  "Nothing has changed in this session yet.": ["本会话还没有任何变更。", "此工作階段還沒有任何變更。"],
  "The check {command} failed when it last ran.": [
    "检查 {command} 上次运行时未通过。",
    "檢查 {command} 上次執行時未通過。",
  ],
  "The check {command} has not passed on these files.": [
    "检查 {command} 尚未在这些文件上通过。",
    "檢查 {command} 尚未在這些檔案上通過。",
  ],
  "Merge in what is new on {branch}": ["合并 {branch} 上的新内容", "合併 {branch} 上的新內容"],
  "Update from {branch}": ["从 {branch} 更新", "從 {branch} 更新"],
  "Already up to date.": ["已是最新。", "已是最新。"],
  "Merged {count} changed files.": ["已合并 {count} 个有更改的文件。", "已合併 {count} 個有變更的檔案。"],
  "Left {path} as it is: {reason}.": ["{path} 保持原样：{reason}。", "{path} 維持原樣：{reason}。"],
  "Apply to {folder}": ["应用到 {folder}", "套用到 {folder}"],
  "Apply accepted": ["应用已接受的", "套用已接受的"],
  "Apply all": ["全部应用", "全部套用"],
  "Applied {count} files.": ["已应用 {count} 个文件。", "已套用 {count} 個檔案。"],
  "Patch of accepted": ["已接受部分的补丁", "已接受部分的修補檔"],
  "Patch of all": ["全部变更的补丁", "所有變更的修補檔"],
  "Workspace as zip": ["工作区 zip 包", "工作區 zip 檔"],
  "The last commit was lost with the workspace. Its changes are still here, to be committed again.": [
    "最近的提交已随工作区丢失。其更改仍在，可以重新提交。",
    "最近的提交已隨工作區遺失。其變更仍在，可以重新提交。",
  ],
  "Commit those earlier edits too": ["同时提交这些早先的编辑", "同時提交這些早先的編輯"],
  "A commit or a patch does not take everything.": ["提交或补丁不包含全部内容。", "提交或修補檔不包含全部內容。"],
  "The commit is only in the session's workspace, since this project has no repository to push to.": [
    "此提交只在会话的工作区中，因为该项目没有可推送的仓库。",
    "此提交只在工作階段的工作區中，因為該專案沒有可推送的儲存庫。",
  ],
};
